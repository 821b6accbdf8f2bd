import { z } from 'zod';

export const tab = z.number().int().nonnegative();
export const frame = z.number().int().nonnegative();

/** A call from the window: the schema validates its input, and both ends take their types from it. */
export interface Call<Input extends z.ZodType = z.ZodType, Output = unknown> {
  input: Input;
  /** Never set; it carries the type. */
  output?: Output;
}

export const call = <Shape extends z.ZodRawShape>(shape: Shape) => ({
  returns: <Output = void>(): Call<z.ZodObject<Shape>, Output> => ({ input: z.object(shape) }),
});

export type InputOf<C> = C extends Call<infer Input, unknown> ? z.input<Input> : never;
export type OutputOf<C> = C extends Call<z.ZodType, infer Output> ? Output : never;

export type Handlers<Calls> = {
  [Name in keyof Calls]: Calls[Name] extends Call<infer Input, infer Output>
    ? (input: z.output<Input>) => Output | Promise<Output>
    : never;
};

export type Callers<Calls> = {
  [Name in keyof Calls]: (input: InputOf<Calls[Name]>) => Promise<OutputOf<Calls[Name]>>;
};
