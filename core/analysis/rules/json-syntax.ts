// JSON.parse would block for a second on a large text, and build values that are not needed.

const SPACE = /[ \t\n\r]*/y;
const SCALAR = /-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+-]?\d+)?|true|false|null/y;
const UNESCAPED = /[ !#-[\]-\uffff]{0,65536}/y;
const ESCAPE = /\\(?:["\\/bfnrt]|u[\da-fA-F]{4})/y;
const STEPS_AT_ONCE = 8192;

type Expected = 'value' | 'first value' | 'name' | 'first name' | 'colon' | 'separator';

/** The offset of the first syntax error, if there is one. */
export function* findSyntaxError(text: string): Generator<void, number | undefined> {
  const closers: string[] = [];
  let expected = 'value' as Expected;
  let inString = false;
  let at = 0;
  const take = (pattern: RegExp): boolean => {
    pattern.lastIndex = at;
    if (!pattern.test(text) || pattern.lastIndex === at) return false;
    at = pattern.lastIndex;
    return true;
  };

  for (let steps = 1; at < text.length; steps++) {
    if (steps % STEPS_AT_ONCE === 0) yield;
    const character = text[at] as string;
    if (inString) {
      if (character === '"') {
        inString = false;
        at++;
      } else if (!take(character === '\\' ? ESCAPE : UNESCAPED)) return at;
      continue;
    }
    if (character <= ' ' && take(SPACE)) continue;
    const wantsValue = expected === 'value' || expected === 'first value';
    if (character === '"' && (wantsValue || expected === 'name' || expected === 'first name')) {
      inString = true;
      expected = wantsValue ? 'separator' : 'colon';
    } else if (character === ':' && expected === 'colon') expected = 'value';
    else if (character === ',' && expected === 'separator' && closers.length > 0) {
      expected = closers.at(-1) === '}' ? 'name' : 'value';
    } else if (character === closers.at(-1) && (expected === 'separator' || expected.startsWith('first'))) {
      closers.pop();
      expected = 'separator';
    } else if (wantsValue && (character === '{' || character === '[')) {
      closers.push(character === '{' ? '}' : ']');
      expected = character === '{' ? 'first name' : 'first value';
    } else if (wantsValue && take(SCALAR)) {
      expected = 'separator';
      continue;
    } else return at;
    at++;
  }
  return expected === 'separator' && !inString && closers.length === 0 ? undefined : at;
}
