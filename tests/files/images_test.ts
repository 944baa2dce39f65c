import assert from "node:assert/strict";
import { imageSize } from "image-size";
import { loadImage } from "../../src/images/mod.ts";
import { UserError } from "../../src/protocol/errors.ts";
import { call } from "../support/model_server.ts";
import { scratch } from "../support/scratch.ts";
import { test } from "../support/test.ts";

/** Each is 6×4. */
const ENCODED = {
  "gif": "R0lGODdhBgAEAIEAAP8AAAAAAAAAAAAAACwAAAAABgAEAAAICwABCBxIsKDBgQEBADs=",
  "animated.gif":
    "R0lGODdhBgAEAIEAAP8AAAAAAAAAAAAAACwAAAAABgAEAAAICwABCBxIsKDBgQEBACH5BAEAAAEALAAAAAAGAAQAgQAA/wAAAAAAAAAAAAgLAAEIHEiwoMGBAQEAOw==",
  "webp": "UklGRjwAAABXRUJQVlA4IDAAAADQAQCdASoGAAQAAUAmJaACdLoB+AADsAD+8ut//NgVzXPv9//S4P0uD9Lg/9KQAAA=",
  "animated.webp":
    "UklGRoQAAABXRUJQVlA4WAoAAAACAAAABQAAAwAAQU5JTQYAAAAAAAAAAABBTk1GKAAAAAAAAAAAAAUAAAMAAAAAAAJWUDhMDwAAAC8FwAAABxD9j/4HIqL/AQBBTk1GKAAAAAAAAAAAAAUAAAMAAAAAAABWUDhMDwAAAC8FwAAABxDR//4HIqL/AQA=",
  "bmp":
    "Qk2GAAAAAAAAADYAAAAoAAAABgAAAAQAAAABABgAAAAAAFAAAADEDgAAxA4AAAAAAAAAAAAAAAD/AAD/AAD/AAD/AAD/AAD/AAAAAP8AAP8AAP8AAP8AAP8AAP8AAAAA/wAA/wAA/wAA/wAA/wAA/wAAAAD/AAD/AAD/AAD/AAD/AAD/AAA=",
};

async function picture(type, width, height, { noisy = false } = {}) {
  let seed = 1;
  const next = () => (seed = Math.imul(seed, 1664525) + 1013904223) >>> 24;
  const pixels = new Uint8ClampedArray(width * height * 4).map((_, i) => i % 4 === 3 ? 255 : noisy ? next() : 90);
  const canvas = new OffscreenCanvas(width, height);
  canvas.getContext("bitmaprenderer").transferFromImageBitmap(await createImageBitmap(new ImageData(pixels, width)));
  return (await canvas.convertToBlob({ type })).bytes();
}

const samples = {
  png: await picture("image/png", 6, 4, { noisy: true }),
  jpeg: await picture("image/jpeg", 6, 4, { noisy: true }),
  ...Object.fromEntries(Object.entries(ENCODED).map(([name, text]) => [name, Uint8Array.fromBase64(text)])),
};

function describe({ mediaType, base64 }) {
  const { type, width, height } = imageSize(Uint8Array.fromBase64(base64));
  return `${mediaType} ${type} ${width}x${height}`;
}

test("PNG and baseline JPEG pass unchanged, and every other format becomes a PNG", async () => {
  for (const [name, bytes] of Object.entries(samples)) {
    const image = await loadImage(bytes, "misnamed.jpg");
    assert.equal(describe(image), name === "jpeg" ? "image/jpeg jpg 6x4" : "image/png png 6x4", name);
    assert.equal(image.base64 === bytes.toBase64(), name === "png" || name === "jpeg", name);
  }
});

test("an image cut short at any byte is refused", async () => {
  for (const [name, bytes] of Object.entries(samples)) {
    for (let size = 0; size < bytes.length; size++) {
      await assert.rejects(loadImage(bytes.subarray(0, size), name), UserError, `${name} cut to ${size}`);
    }
  }
});

test("a PNG with any byte changed is refused", async () => {
  for (let at = 0; at < samples.png.length; at++) {
    await assert.rejects(loadImage(samples.png.with(at, samples.png[at] ^ 0x10), "a.png"), UserError, `byte ${at}`);
  }
});

test("a JPEG whose data is overwritten is refused", async () => {
  const bytes = await picture("image/jpeg", 64, 64, { noisy: true });
  bytes.set([0xff, 0x13], bytes.length - 500);
  await assert.rejects(loadImage(bytes, "a.jpg"), /a\.jpg is a damaged/);
});

test("a photo taken sideways is turned upright", async () => {
  const exif = Uint8Array.fromHex("ffe100224578696600004d4d002a00000008000101120003000000010006000000000000");
  const bytes = new Uint8Array([0xff, 0xd8, ...exif, ...samples.jpeg.subarray(2)]);
  assert.equal(describe(await loadImage(bytes, "a.jpg")), "image/jpeg jpg 4x6");
});

test("images come down to the APIs' limits on pixels and bytes", async () => {
  assert.equal(describe(await loadImage(await picture("image/png", 9000, 90), "wide")), "image/png png 2000x20");
  const heavy = await loadImage(await picture("image/png", 1100, 1100, { noisy: true }), "heavy");
  assert.equal(describe(heavy), "image/jpeg jpg 1100x1100");
  assert.ok(heavy.base64.length < 4e6);
});

test("an image past a limit is refused before it is decoded", async () => {
  await assert.rejects(loadImage(new Uint8Array(8 * 1024 * 1024 + 1), "big.png"), /big\.png is over the limit of 8 MB/);
  const bomb = samples.bmp.slice();
  for (const at of [18, 22]) new DataView(bomb.buffer).setInt32(at, 30_000, true);
  await assert.rejects(loadImage(bomb, "bomb.bmp"), /30000×30000, over the limit/);
});

test("read_file sends a good image and keeps a damaged one out of the request", async () => {
  using box = scratch({
    "shot 1\u202fPM.dat": samples.bmp,
    "cut.png": samples.png.subarray(0, -20),
    "BM.txt": "BMW\n",
  });
  const paths = ["shot 1 PM.dat", "cut.png", "BM.txt"];
  const { requests, results } = await box.play(paths.map((path) => call("read_file", { path })));
  assert.deepEqual(JSON.stringify(requests.at(-1)).match(/data:image\/\w+/g), ["data:image/png"]);
  assert.match(results[1], /cut\.png is a damaged or incomplete image/);
  assert.equal(results[2], "1\tBMW");
});
