// How a JavaScript client takes its calls. stock.py is the other end.
import { createInterface } from "node:readline";
import { inspect } from "node:util";

/**
 * Each line of input is a list of calls to make at once, and is answered by a line that lists their results.
 * @template Message
 * @param {(call: {link: string, key: string, streaming: boolean, message: Message}) => Promise<object>} makeCall
 */
export async function serve(makeCall) {
  for await (const line of createInterface({ input: process.stdin })) {
    /** @type {unknown} */
    const calls = JSON.parse(line);
    const results = /** @type {Parameters<typeof makeCall>[0][]} */ (calls).map((call) =>
      makeCall(call).catch((error) => ({ error: inspect(error) })),
    );
    console.log(JSON.stringify(await Promise.all(results)));
  }
}
