// The viewer's frame and its overview.
import { example, screenshot, testViewer } from "./viewer.mjs";

testViewer("a profile has an overview", [example("callbacks.tar.xz")], async (page) => {
  await page.getByRole("tab", { name: "Overview" }).click();
  await page.getByText("1,899 samples").waitFor();
  await screenshot(page, "profile");
});
