import { expect, it } from "vitest";
import { refuseAddress } from "../../src/fetch/guard";

const reasons = (url) => [false, true].map((local) => refuseAddress(new URL(url), local)?.reason ?? null);

it.each([
  ...["127.0.0.1", "2130706433", "0x7f.1", "0177.0.0.1", "0.0.0.0", "10.1.2.3", "172.16.0.1", "192.168.1.1:8080"],
  ...["100.64.0.1", "[::1]", "[::]", "[fd00::1]", "[::ffff:10.0.0.1]", "[::10.0.0.1]", "[64:ff9b::a00:1]"],
  ...["localhost", "LOCALHOST.", "app.localhost", "printer.local", "db.internal", "intranet", "shop.example@10.0.0.1"],
])("refuses %s except in local mode", (host) => {
  expect(reasons(`http://${host}/`)).toEqual(["private_address", null]);
});

it.each(["169.254.1.1", "[fe80::1]", "[::ffff:169.254.1.1]", "224.0.0.1"])("always refuses %s", (host) => {
  expect(reasons(`http://${host}/`)).toEqual(["private_address", "private_address"]);
});

it.each(["shop.example", "localhost.shop.example", "10.shop.example", "172.32.0.1", "[2600::1]"])(
  "allows %s",
  (host) => {
    expect(reasons(`https://${host}/`)).toEqual([null, null]);
  },
);

it.each(["file:///notes.txt", "ftp://shop.example/", "data:text/html,x"])("refuses the scheme of %s", (url) => {
  expect(reasons(url)).toEqual(["invalid_url", "invalid_url"]);
});
