/**
 * `T` as a caller may give it: an optional member may also be `undefined`, which counts as left out. This
 * is for types that users receive too, where `exactOptionalPropertyTypes` lets them rely on the stricter form.
 */
export type Given<T> = { [Key in keyof T]: T[Key] | (undefined extends T[Key] ? undefined : never) };
