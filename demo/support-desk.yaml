# Tests of the demo server. Each gets a fresh connection, and so a fresh desk.
version: 1
server: { demo: true }
tests:
  - name: a comment updates the ticket
    steps:
      - subscribe: desk://tickets/T-2
      - call: add_comment
        args: { ticket: T-2, text: On it }
      - await: notifications/resources/updated
        expect: { uri: desk://tickets/T-2 }
      - read: desk://tickets/T-2
        expect: { mimeType: application/json, json: { comments: [{ text: On it }] } }

  - name: the directory leads to its tickets
    steps:
      - list: resources
        expect:
          resources: { $contains: [{ uri: desk://tickets }] }
      - read: desk://tickets
        expect:
          json: { total: 5, tickets: { $length: 5 } }
        save: { id: 'json.tickets[0].id' }
      - read: desk://tickets/{id}
        vars: { id: '${id}' }
        expect:
          json: { id: '${id}', opened: { $pattern: '^\d{4}-\d\d-\d\dT' } }

  - name: a chart is a PNG, and its team can be completed
    steps:
      - complete: desk://charts/{team}.png
        argument: team
        value: bi
        expect: { values: [billing] }
      - read: desk://charts/billing.png
        expect: { mimeType: image/png }

  - name: a missing ticket is refused
    steps:
      - read: desk://tickets/NOPE
        expect: { error: not-found }
      - call: add_comment
        args: { ticket: NOPE, text: Hello }
        expect: { isError: true, text: { $contains: no ticket NOPE } }
