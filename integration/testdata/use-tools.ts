// A program for `catalog --types`. It is compiled and never run.

const order = { email: "ada@example.com", currency: "EUR" as const, items: [{ sku: "TEA-0042", quantity: 2 }] };

export const cents: number = (await tools.createOrder({ ...order, reference: 9007199254740993n })).totalCents;
// @ts-expect-error The input is required.
await tools.createOrder();
// @ts-expect-error So are its items.
await tools.createOrder({ email: "", currency: "EUR" });
// @ts-expect-error An enum has only its choices.
await tools.createOrder({ ...order, currency: "GBP" });
// @ts-expect-error An unknown key is refused.
await tools.createOrder({ ...order, expres: true });
// @ts-expect-error An int64 may be a BigInt.
export const reference: number = (await tools.createOrder(order)).reference;

await tools.updateOrder({ id: 1, note: null });
// @ts-expect-error Only a Nullable takes null.
await tools.delete({ id: 1, reason: null });

const depth = (node: Awaited<ReturnType<typeof tools.echoTree>>): number => 1 + Math.max(0, ...(node.children ?? []).map(depth));
export const depths: number[] = (await tools.forest()).map(depth);
// @ts-expect-error A recursive type is checked at every depth.
await tools.echoTree({ name: "a", children: [{ name: "b", children: [{ name: 1 }] }] });
// @ts-expect-error The output may be null.
(await tools.noTree()).name;

declare const tangleInput: Parameters<typeof tools.echoTangle>[0];
const tangle = await tools.echoTangle({ ...tangleInput, lists: [[], [[]]], maps: { a: { b: {} } } });
export const label: string | undefined = tangle.billed.next?.items[0]?.label;
export const kept: boolean | undefined = tangle.promise.broken?.retry?.kept;
// @ts-expect-error Two instances of a generic type stay apart.
tangle.billed.items[0]?.sku;
// @ts-expect-error So do two types named Node.
tangle.ledger.next?.name;
export const global: Promise<Node> = Promise.resolve(document.body);

declare const valuesInput: Parameters<typeof tools.echoValues>[0];
const values = await tools.echoValues({ ...valuesInput, huge: 9007199254740993n, byEnum: { EUR: 1 }, byRank: { "-1": true }, gaps: [null] });
export const texts: string[] = [values.at, values.wait, values.bytes, values.quoted, values.host];
// @ts-expect-error A map keeps its keys' enum.
await tools.echoValues({ ...valuesInput, byEnum: { GBP: 1 } });
// @ts-expect-error A map keeps its values' type.
await tools.echoValues({ ...valuesInput, byNumber: { 1: 1 } });
// @ts-expect-error Go's any is unknown, and must be narrowed.
values.anything.length;

declare const oddInput: Parameters<typeof tools.new>[0];
export const spaced: string = (await tools.new({ ...oddInput, type: "*/" }))["with space"];
// @ts-expect-error The tool named new is no constructor.
new tools(oddInput);
// @ts-expect-error A program cannot start programs.
await tools.execute({ code: "" });
// @ts-expect-error It is not on this surface.
await tools.ping();
