// Adds one to a record in the folder that is given, as often as is asked.
import { fileStore } from "searchwright";

const [dir, times] = process.argv.slice(2);
const store = fileStore({ dir });
const add = (value = "0") => ({ write: { value: `${Number(value) + 1}`, ttlMs: 3_600_000 } });
for (let done = 0; done < Number(times); done++) await store.update("n", add, console);
