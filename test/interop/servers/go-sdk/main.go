// The Go SDK: stdio, or Streamable HTTP when given a port.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"net/http"
	"os"
	"path"
	"strings"
	"sync/atomic"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

const (
	statusURI = "interop://status"
	jsonType  = "application/json"
)

type contents = []*mcp.ResourceContents

func reader(read func(uri string) contents) mcp.ResourceHandler {
	return func(_ context.Context, request *mcp.ReadResourceRequest) (*mcp.ReadResourceResult, error) {
		return &mcp.ReadResourceResult{Contents: read(request.Params.URI)}, nil
	}
}

func complete(_ context.Context, request *mcp.CompleteRequest) (*mcp.CompleteResult, error) {
	argument, ids := request.Params.Argument, []string{}
	for _, id := range []string{"apple", "apricot", "banana"} {
		if argument.Name == "id" && strings.HasPrefix(id, argument.Value) {
			ids = append(ids, id)
		}
	}
	return &mcp.CompleteResult{Completion: mcp.CompletionResultDetails{Values: ids}}, nil
}

func newServer(logo []byte) *mcp.Server {
	var count atomic.Int64
	server := mcp.NewServer(&mcp.Implementation{Name: "interop-go-sdk", Version: "1.0.0"}, &mcp.ServerOptions{
		CompletionHandler: complete,
		// The SDK tracks subscriptions itself, but offers them only when these two are set.
		SubscribeHandler:   func(context.Context, *mcp.SubscribeRequest) error { return nil },
		UnsubscribeHandler: func(context.Context, *mcp.UnsubscribeRequest) error { return nil },
	})

	server.AddResource(&mcp.Resource{URI: statusURI, Name: "status", MIMEType: jsonType},
		reader(func(string) contents {
			return contents{{Text: fmt.Sprintf(`{"status":"ok","count":%d}`, count.Load())}}
		}))
	server.AddResource(&mcp.Resource{URI: "interop://logo", Name: "logo", MIMEType: "image/png"},
		reader(func(string) contents { return contents{{Blob: logo}} }))
	server.AddResource(&mcp.Resource{URI: "interop://bundle", Name: "bundle"},
		reader(func(string) contents {
			return contents{{MIMEType: "text/markdown", Text: "# Bundle"}, {MIMEType: "image/png", Blob: logo}}
		}))
	server.AddResourceTemplate(&mcp.ResourceTemplate{URITemplate: "interop://items/{id}", Name: "item", MIMEType: jsonType},
		reader(func(uri string) contents { return contents{{Text: fmt.Sprintf(`{"id":%q}`, path.Base(uri))}} }))
	server.AddResourceTemplate(&mcp.ResourceTemplate{URITemplate: "interop://broken/{reason}", Name: "broken"},
		func(context.Context, *mcp.ReadResourceRequest) (*mcp.ReadResourceResult, error) {
			return nil, errors.New("broken on purpose")
		})

	mcp.AddTool(server, &mcp.Tool{Name: "bump", Description: "Adds one to the count in the status"},
		func(ctx context.Context, _ *mcp.CallToolRequest, _ struct{}) (*mcp.CallToolResult, any, error) {
			text := &mcp.TextContent{Text: fmt.Sprintf("count is %d", count.Add(1))}
			err := server.ResourceUpdated(ctx, &mcp.ResourceUpdatedNotificationParams{URI: statusURI})
			return &mcp.CallToolResult{Content: []mcp.Content{text}}, nil, err
		})
	return server
}

func main() {
	port := flag.String("port", "", "serve Streamable HTTP on this port")
	stateless := flag.Bool("stateless", false, "keep no sessions, which 2026-07-28 over HTTP needs")
	flag.Parse()

	logo, err := os.ReadFile("../logo.png")
	if err != nil {
		log.Fatal(err)
	}
	server := newServer(logo)

	if *port == "" {
		err = server.Run(context.Background(), &mcp.StdioTransport{})
	} else {
		options := &mcp.StreamableHTTPOptions{Stateless: *stateless}
		http.Handle("/mcp", mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, options))
		err = http.ListenAndServe("127.0.0.1:"+*port, nil)
	}
	if err != nil {
		log.Fatal(err)
	}
}
