type Numbers = Uint8Array | Int32Array | Uint32Array | Float64Array;
type NumbersClass = new (length: number) => Numbers;

/** A growable list of numbers in a typed array. */
export class Column {
  length = 0;
  /** May be longer than `length`. Hot loops read it directly, since `get` is polymorphic and so slower. */
  values: Numbers;
  #capacity = 256;
  readonly #create: NumbersClass;

  constructor(create: NumbersClass = Uint32Array) {
    this.#create = create;
    this.values = new create(this.#capacity);
  }

  /** Appends an unset element, and returns its position. */
  extend(): number {
    if (this.length === this.#capacity) {
      this.#capacity = Math.ceil(this.length * 1.5);
      const grown = new this.#create(this.#capacity);
      grown.set(this.values);
      this.values = grown;
    }
    return this.length++;
  }

  push(value: number): void {
    const position = this.extend();
    this.values[position] = value;
  }

  get(position: number): number {
    return this.values[position] as number;
  }

  set(position: number, value: number): void {
    this.values[position] = value;
  }

  slice(from: number, count: number): number[] {
    const numbers: number[] = [];
    for (let at = from; at < Math.min(from + count, this.length); at++) numbers.push(this.values[at] as number);
    return numbers;
  }

  /** In an ascending column, the first position whose value is not below `value`. */
  lowerBound(value: number): number {
    let low = 0;
    for (let high = this.length; low < high; ) {
      const middle = (low + high) >>> 1;
      if (this.get(middle) < value) low = middle + 1;
      else high = middle;
    }
    return low;
  }
}

/** A column of strings, each distinct one stored once. */
export class TextColumn {
  /** The distinct values. Position 0 stands for undefined. */
  readonly values: (string | undefined)[] = [undefined];
  /** Positions in `values`. */
  readonly codes = new Column();
  #lastCode = 0;
  readonly #codeOf = new Map<string, number>();

  push(value: string | undefined): void {
    let code =
      value === undefined ? 0 : value === this.values[this.#lastCode] ? this.#lastCode : this.#codeOf.get(value);
    if (code === undefined) {
      code = this.values.push(value) - 1;
      this.#codeOf.set(value as string, code);
    }
    this.#lastCode = code;
    const position = this.codes.extend();
    this.codes.values[position] = code;
  }

  get(position: number): string | undefined {
    return this.values[this.codes.get(position)];
  }
}
