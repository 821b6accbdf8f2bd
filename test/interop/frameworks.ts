import type { Revision } from '#core/protocol/revisions.ts';
import { overHttp, overSse, overStdio, type Transport } from './launch.ts';
import { goProject, imitationProject, mavenProject, type Project, pythonProject } from './toolchains.ts';

export interface Framework extends Pick<Project, 'version' | 'build'> {
  id: string;
  name: string;
  transports: Transport[];
}

const HANDSHAKE: Revision[] = ['2025-11-25'];
const STATELESS: Revision[] = ['2026-07-28'];
const BOTH_ERAS = [...HANDSHAKE, ...STATELESS];

function framework(
  id: string,
  name: string,
  project: (id: string) => Project,
  transports: (command: Project['command']) => Transport[],
): Framework {
  const { version, build, command } = project(id);
  return { id, name, version, build, transports: transports(command) };
}

const stdioAndHttp = (command: Project['command']): Transport[] => [
  overStdio(BOTH_ERAS, command),
  overHttp(BOTH_ERAS, (port) => command(`${port}`)),
];

export const FRAMEWORKS: Framework[] = [
  framework('java-sdk', 'MCP Java SDK', mavenProject, (command) => [overStdio(HANDSHAKE, command)]),
  framework('spring-ai', 'Spring AI', mavenProject, (command) => [
    overHttp(HANDSHAKE, (port) => command(`--server.port=${port}`, '--spring.ai.mcp.server.protocol=STREAMABLE')),
    overSse(['2024-11-05'], (port) => command(`--server.port=${port}`, '--spring.ai.mcp.server.protocol=SSE')),
  ]),
  framework('mocapi-imitation', 'Mocapi (imitation)', imitationProject('1.3.0'), (command) => [
    overHttp(STATELESS, (port) => command(`${port}`)),
  ]),
  framework('fusion-imitation', 'Yupiik Fusion MCP (imitation)', imitationProject('1.0.0-SNAPSHOT'), (command) => [
    overHttp(BOTH_ERAS, (port) => command(`${port}`)),
  ]),
  framework('python-mcp', 'Python mcp', pythonProject, stdioAndHttp),
  framework('fastmcp', 'FastMCP', pythonProject, stdioAndHttp),
  framework('go-sdk', 'Go SDK', goProject, (command) => [
    overStdio(BOTH_ERAS, command),
    overHttp(HANDSHAKE, (port) => command(`-port=${port}`)),
    { ...overHttp(BOTH_ERAS, (port) => command(`-port=${port}`, '-stateless')), name: 'stateless-http' },
  ]),
];
