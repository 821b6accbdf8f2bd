type AnyMap<Key, Value> = Pick<Map<Key, Value>, 'get'> & { set(key: Key, value: Value): unknown };

export function getOrCreate<Key, Value>(map: AnyMap<Key, Value>, key: Key, create: (key: Key) => Value): Value {
  let value = map.get(key);
  if (value === undefined) {
    value = create(key);
    map.set(key, value);
  }
  return value;
}

/** State that a rule keeps for each conversation, stream or exchange, and that is freed with it. */
export function statePer<State>(create: () => State): (key: object) => State {
  const states = new WeakMap<object, State>();
  return (key) => getOrCreate(states, key, create);
}
