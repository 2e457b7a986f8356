let isRetired = false;

/** Has this worker ended after its current job. Nothing else frees the memory of a WebAssembly instance. */
export function retireWorker(): void {
  isRetired = true;
}

export function isWorkerRetired(): boolean {
  return isRetired;
}
