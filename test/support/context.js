/** A Context that keeps what it is told, in `events`. `abort()` interrupts whatever was given it. */
export function testContext() {
  const controller = new AbortController();
  const events = [];
  return { signal: controller.signal, emit: (event) => events.push(event), events, abort: () => controller.abort() };
}
