import { createHmac } from "node:crypto";
import { expect, test } from "../support/fixtures";
import { checkBothThemes } from "../support/screen";
import { OWNER, PASSWORD } from "../support/server";

/** RFC 6238. It is the code of the next step, which stays good for a minute at least. */
function codeOf(key: string): string {
  const bits = key.replace(/./g, (digit) =>
    "ABCDEFGHIJKLMNOPQRSTUVWXYZ234567".indexOf(digit).toString(2).padStart(5, "0"),
  );
  const secret = Buffer.from(bits.match(/.{8}/g)?.map((byte) => parseInt(byte, 2)) ?? []);
  const step = Buffer.alloc(8);
  step.writeBigInt64BE(BigInt(Math.floor(Date.now() / 30_000) + 1));
  const tag = createHmac("sha1", secret).update(step).digest();
  return String((tag.readUInt32BE(tag.readUInt8(19) & 15) & 0x7fffffff) % 1e6).padStart(6, "0");
}

test("an owner sets up an authenticator, and signs in with a recovery code", async ({ owner }, testInfo) => {
  const { page } = owner;
  const account = owner.teamAddress("account");
  await owner.open(account);
  await owner.press("Set up");
  await owner.fill({ "Your password": PASSWORD });
  await owner.press("Show the key");
  const key = await owner.shownOnce();
  await expect(page.getByAltText("The key as a QR code")).not.toHaveJSProperty("naturalWidth", 0);
  await checkBothThemes(owner, "key", testInfo);
  // The key must outlast a look at the app, and a slip of the finger.
  owner.expectRefusal(422);
  await owner.comeBack();
  await owner.fill({ "Code from the app": "12345" });
  await owner.press("Turn on");
  await expect(owner.field("Code from the app")).toHaveAccessibleDescription(/This code is wrong/);
  expect(await owner.shownOnce()).toBe(key);
  await owner.fill({ "Code from the app": codeOf(key) });
  await owner.press("Turn on");
  await expect(owner.panel("Authenticator")).toContainText("10 codes left");
  await expect(page.getByRole("main")).not.toContainText(key);
  const [recoveryCode = ""] = (await owner.shownOnce()).split("\n");
  await checkBothThemes(owner, "recovery-codes", testInfo);
  await owner.press("Sign out");

  await owner.open(account);
  await owner.fill({ Email: OWNER, Password: PASSWORD });
  await owner.press("Sign in");
  await owner.heading("Enter your code");
  await owner.fill({ Code: "12345" });
  await owner.press("Sign in");
  await expect(page.getByRole("main")).toContainText("This code is wrong.");
  await checkBothThemes(owner, "code", testInfo);
  await owner.fill({ Code: recoveryCode });
  await owner.press("Sign in");

  await expect(owner.panel("Authenticator")).toContainText("9 codes left");
});
