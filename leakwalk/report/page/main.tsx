// The page's entry. model/ works the figures out, and views/ draws them.
import { render } from "preact";
import "uplot/dist/uPlot.min.css";
import { unpack } from "./model/data";
import { Profile } from "./model/profile";
import "./styles/index.css";
import { Page } from "./views/Page";

addEventListener("DOMContentLoaded", async () => {
  const page = document.getElementById("page");
  if (!page) return; // The file was cut off, and start.html has said so.
  try {
    const profile = new Profile(await unpack(document.getElementById("data")?.textContent ?? ""));
    page.replaceChildren();
    render(<Page profile={profile} />, page);
  } catch (error) {
    page.textContent = `This file is damaged, so it cannot be shown. Write it again with leakwalk-report html. (${error})`;
  }
});
