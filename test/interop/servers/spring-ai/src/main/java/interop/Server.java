package interop;

import io.modelcontextprotocol.server.McpSyncServer;
import io.modelcontextprotocol.spec.McpSchema.*;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.springframework.ai.mcp.annotation.*;
import org.springframework.ai.mcp.customizer.McpSyncServerCustomizer;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Primary;
import tools.jackson.databind.json.JsonMapper;

/** Spring AI's annotations. `spring.ai.mcp.server.protocol` chooses Streamable HTTP or HTTP+SSE. */
@SpringBootApplication(proxyBeanMethods = false)
public class Server {
  static final String STATUS = "interop://status";
  static final String ITEMS = "interop://items/{id}";
  static final String JSON = "application/json";

  private final AtomicInteger count = new AtomicInteger();
  private final ObjectProvider<McpSyncServer> server;

  Server(ObjectProvider<McpSyncServer> server) {
    this.server = server;
  }

  public static void main(String[] args) {
    SpringApplication.run(Server.class, args);
  }

  /** No property turns subscriptions on. This replaces the starter's customizer, so it repeats its one setting. */
  @Bean
  @Primary
  static McpSyncServerCustomizer subscriptions() {
    var capabilities = ServerCapabilities.builder().resources(true, true).tools(true).completions().build();
    return builder -> builder.capabilities(capabilities).immediateExecution(true);
  }

  @McpResource(uri = STATUS, name = "status", title = "Status", mimeType = JSON)
  public String status() {
    return "{\"status\":\"ok\",\"count\":" + count + "}";
  }

  @McpResource(uri = "interop://logo", name = "logo", mimeType = "image/png")
  public String logo() throws IOException {
    return Base64.getEncoder().encodeToString(Files.readAllBytes(Path.of("../logo.png")));
  }

  @McpResource(uri = "interop://bundle", name = "bundle")
  public List<ResourceContents> bundle() throws IOException {
    return List.of(
        new TextResourceContents("interop://bundle", "text/markdown", "# Bundle"),
        new BlobResourceContents("interop://bundle", "image/png", logo()));
  }

  /** The natural way to return YAML. Spring AI takes the type for binary, and puts the text in `blob` as it is. */
  @McpResource(uri = "interop://unencoded", name = "unencoded", mimeType = "application/yaml")
  public String unencoded() {
    return "encoded: false";
  }

  @McpResource(uri = "interop://meta", name = "meta", mimeType = JSON)
  public String meta(McpMeta meta) {
    return JsonMapper.shared().writeValueAsString(meta.meta());
  }

  @McpResource(uri = ITEMS, name = "item", mimeType = JSON)
  public String item(String id) {
    return "{\"id\":\"" + id + "\"}";
  }

  @McpResource(uri = "interop://broken/{reason}", name = "broken")
  public String broken(String reason) {
    throw new IllegalStateException("broken on purpose");
  }

  @McpComplete(uri = ITEMS)
  public List<String> completeId(CompleteRequest.CompleteArgument argument) {
    return Stream.of("apple", "apricot", "banana").filter(id -> id.startsWith(argument.value())).toList();
  }

  @McpTool(name = "bump", description = "Adds one to the count in the status")
  public String bump() {
    var now = count.incrementAndGet();
    server.getObject().notifyResourcesUpdated(new ResourcesUpdatedNotification(STATUS));
    return "count is " + now;
  }
}
