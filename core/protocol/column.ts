type Numbers = Uint8Array | Int32Array | Uint32Array | Float64Array;

/** A growing list of numbers that costs only their bytes. */
export class Column {
  length = 0;
  #values: Numbers;
  readonly #create: new (
    length: number,
  ) => Numbers;

  constructor(create: new (length: number) => Numbers = Uint32Array) {
    this.#create = create;
    this.#values = new create(256);
  }

  push(value: number): void {
    if (this.length === this.#values.length) {
      const grown = new this.#create(Math.ceil(this.length * 1.5));
      grown.set(this.#values);
      this.#values = grown;
    }
    this.#values[this.length++] = value;
  }

  get(position: number): number {
    return this.#values[position] as number;
  }

  set(position: number, value: number): void {
    this.#values[position] = value;
  }

  slice(from: number, count: number): number[] {
    return Array.from(this.#values.subarray(Math.min(from, this.length), Math.min(from + count, this.length)));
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
  /** Each distinct value; the first stands for none. */
  readonly values: (string | undefined)[] = [undefined];
  /** Positions in `values`. */
  readonly codes = new Column();
  readonly #codeOf = new Map<string, number>();

  push(value: string | undefined): void {
    let code = value === undefined ? 0 : this.#codeOf.get(value);
    if (code === undefined) {
      code = this.values.push(value) - 1;
      this.#codeOf.set(value as string, code);
    }
    this.codes.push(code);
  }

  get(position: number): string | undefined {
    return this.values[this.codes.get(position)];
  }
}
