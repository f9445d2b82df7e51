// A program for `catalog --client ts`, which is printed beside it. Its argument is the URL of a newer shop.
import assert from "node:assert/strict";
import { test } from "node:test";
import { createClient, Failure, isFailure, type Order } from "./client.mts";

const shop = createClient({ baseUrl: process.argv[2]!, headers: { "X-Trace": "1" } });
const order = (sku: string): Order => ({ email: "ada@example.com", currency: "EUR", items: [{ sku, quantity: 2 }] });
const thrownBy = (call: Promise<unknown>): Promise<unknown> => call.then(() => assert.fail("the call succeeded"), (error) => error);

test("an integer past 2^53 is a BigInt both ways", async () => {
  const receipt = await shop.createOrder({ ...order("TEA-0042"), reference: 9007199254740993n });
  assert.deepEqual(receipt, { totalCents: 500, reference: 9007199254740993n });
});

test("every kind of value comes back, and a large float stays a number", async () => {
  const values: Parameters<typeof shop.echoValues>[0] = {
    at: "2026-01-02T03:04:05Z", wait: "1s", bytes: "aGk=", digest: "AAECAw==", signed: -(2n ** 63n), unsigned: 2n ** 64n - 1n,
    huge: 9007199254740993n, quoted: "1", ratio: 1e18, rank: 0, host: "::1", pair: [true, false], gaps: [null],
    anything: { big: 2n ** 70n }, raw: [2n ** 60n], maybe: "JPY", cleared: null, byNumber: {}, byEnum: {}, byRank: {}, byHost: {},
  };
  assert.deepEqual(await shop.echoValues(values), values);
});

test("routes of their own, 204 and reserved words are ordinary methods", async () => {
  assert.deepEqual(await shop.findOrders({ customer: "a/b" }), { customer: "a/b", limit: 20 });
  assert.deepEqual(await shop.updateOrder({ id: 1, note: null }), { id: 1, note: null });
  assert.deepEqual(await shop.delete({ id: 1 }), {});
  assert.deepEqual(await shop.ping(), {});
  assert.deepEqual(await shop.constructor(), { a: {} });
});

test("a failure has its type", async () => {
  const error = await thrownBy(shop.createOrder(order("OUT-0000")));
  assert.ok(isFailure(error, "OutOfStock"));
  const sku: string = error.data.sku;
  assert.deepEqual([sku, error.code, error.message], ["OUT-0000", "conflict", "OUT-0000 is out of stock"]);
  // @ts-expect-error Its data is no other failure's.
  error.data.problems;
});

test("so have a built-in failure and one named Failure", async () => {
  const [invalid, billing] = await Promise.all([thrownBy(shop.createOrder(order("tea"))), thrownBy(shop.bill())]);
  assert.ok(isFailure(invalid, "InvalidInput") && isFailure(billing, "Failure"));
  assert.equal(invalid.data.problems[0]?.path, "/items/0/sku");
  assert.equal(billing.data.causes?.[0]?.kind, "*/");
});

test("an unknown output field is accepted", async () => {
  const level = await shop.checkStock({ sku: "TEA-0042" });
  // @ts-expect-error The client was printed before the field was added.
  assert.deepEqual([level.units, level.warehouse], [7, "north"]);
});

test("an unknown tag is accepted", async () => {
  const error = await thrownBy(shop.checkStock({ sku: "BAD-0001" }));
  assert.ok(error instanceof Failure);
  assert.deepEqual([error.tag, error.code, error.data], ["recalled", "failed", { batch: 12 }]);
  // @ts-expect-error The client was printed before the failure was added.
  isFailure(error, "recalled");
});

export function neverRun() {
  // @ts-expect-error An enum has only its choices.
  shop.createOrder({ ...order(""), currency: "GBP" });
  // @ts-expect-error A required field cannot be left out.
  shop.delete({});
  // @ts-expect-error An empty input has no keys.
  shop.ping({ loud: true });
  // @ts-expect-error It is only on MCP.
  shop.wait();
}
