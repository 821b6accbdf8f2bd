package interop;

import io.modelcontextprotocol.json.McpJsonDefaults;
import io.modelcontextprotocol.server.McpServer;
import io.modelcontextprotocol.server.McpServerFeatures.*;
import io.modelcontextprotocol.server.McpSyncServer;
import io.modelcontextprotocol.server.transport.StdioServerTransportProvider;
import io.modelcontextprotocol.spec.McpSchema.*;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.stream.Stream;

/** The MCP Java SDK over stdio. */
public class Server {
  static final String STATUS = "interop://status";
  static final String ITEMS = "interop://items/{id}";
  static final String JSON = "application/json";
  static final String PNG = "image/png";
  static final AtomicInteger count = new AtomicInteger();
  static volatile McpSyncServer server;

  public static void main(String[] args) throws IOException, InterruptedException {
    var logo = Base64.getEncoder().encodeToString(Files.readAllBytes(Path.of("../logo.png")));
    Function<String, List<ResourceContents>> picture = uri -> List.of(new BlobResourceContents(uri, PNG, logo));

    server = McpServer.sync(new StdioServerTransportProvider(McpJsonDefaults.getMapper()))
        .serverInfo("interop-java-sdk", "1.0.0")
        .capabilities(ServerCapabilities.builder().resources(true, true).tools(false).completions().build())
        .resources(
            resource(STATUS, "status", JSON, uri -> json(uri, "{\"status\":\"ok\",\"count\":" + count + "}")),
            resource("interop://logo", "logo", PNG, picture),
            resource("interop://bundle", "bundle", null, uri -> List.of(
                new TextResourceContents(uri, "text/markdown", "# Bundle"),
                new BlobResourceContents(uri, PNG, logo))))
        .resourceTemplates(
            template(ITEMS, "item", JSON,
                uri -> json(uri, "{\"id\":\"" + uri.substring(uri.lastIndexOf('/') + 1) + "\"}")),
            template("interop://pictures/{name}", "picture", PNG, picture),
            template("interop://broken/{reason}", "broken", JSON, uri -> {
              throw new IllegalStateException("broken on purpose");
            }))
        .completions(new SyncCompletionSpecification(new ResourceReference(ITEMS), (exchange, request) -> {
          var ids = Stream.of("apple", "apricot", "banana")
              .filter(id -> id.startsWith(request.argument().value())).toList();
          return new CompleteResult(new CompleteResult.CompleteCompletion(ids, ids.size(), false));
        }))
        .toolCall(
            Tool.builder("bump", Map.of("type", "object")).description("Adds one to the count in the status").build(),
            (exchange, request) -> {
              var now = count.incrementAndGet();
              server.notifyResourcesUpdated(new ResourcesUpdatedNotification(STATUS));
              return CallToolResult.builder().addTextContent("count is " + now).build();
            })
        .build();

    // Like an application with threads of its own: the process then outlives its session, in silence.
    if (List.of(args).contains("--keep-alive")) Thread.currentThread().join();
  }

  static List<ResourceContents> json(String uri, String text) {
    return List.of(new TextResourceContents(uri, JSON, text));
  }

  static SyncResourceSpecification resource(
      String uri, String name, String mimeType, Function<String, List<ResourceContents>> read) {
    return new SyncResourceSpecification(
        Resource.builder(uri, name).mimeType(mimeType).build(),
        (exchange, request) -> new ReadResourceResult(read.apply(request.uri())));
  }

  static SyncResourceTemplateSpecification template(
      String uriTemplate, String name, String mimeType, Function<String, List<ResourceContents>> read) {
    return new SyncResourceTemplateSpecification(
        ResourceTemplate.builder(uriTemplate, name).mimeType(mimeType).build(),
        (exchange, request) -> new ReadResourceResult(read.apply(request.uri())));
  }
}
