// Unpacks the profile, and ties the page's parts to its controls.

/** @returns {Promise<Profile>} */
function unpackProfile() {
  const packed = Uint8Array.from(atob(byId("data").textContent ?? ""), (c) => c.charCodeAt(0));
  return new Response(
    new Blob([packed]).stream().pipeThrough(new DecompressionStream("gzip")),
  ).json();
}

/** @param {Profile} profile */
function drawHeading({ command, target, measures }) {
  const totals = measures.map(
    ({ bytes, meaning }) => `${formatBytes(bytes.reduce((sum, n) => sum + n, 0))} ${meaning}`,
  );
  document.title = `leakwalk: ${command}`;
  byId("command").textContent = command;
  byId("summary").textContent = [target, ...totals].join(" · ");
}

/** @param {Profile} profile */
function drawAllocations(profile) {
  const search = /** @type {HTMLInputElement} */ (byId("search"));
  const flame = new FlameGraph(profile);
  const table = new SiteTable(profile, (label) => {
    search.value = search.value === label ? "" : label;
    update();
  });
  const lowerCase = profile.labels.map((label) => label.toLowerCase());
  let measure = profile.measures[0];

  function update() {
    const wanted = search.value.trim().toLowerCase();
    const matches = lowerCase.map((label) => wanted !== "" && label.includes(wanted));
    const found = flame.show(measure, matches);
    byId("found").textContent = wanted && `${formatNumber(found)} B in stacks that match`;
    table.matches = wanted ? matches : null;
    table.draw();
  }

  const buttons = profile.measures.map((choice, index) => {
    const button = element("button", "", choice.name);
    button.title = `Bytes ${choice.meaning}`;
    button.onclick = () => {
      measure = choice;
      buttons.forEach((other) => (other.ariaPressed = String(other === button)));
      table.sort(1 + 2 * index, false);
      update();
    };
    return button;
  });
  byId("wrappers").hidden = profile.wrappers.length === 0;
  byId("wrappers").textContent =
    `Wrappers passed over: ${profile.wrappers.join(", ")} (--skip-wrappers=no shows them)`;
  byId("measures").append(...buttons);
  byId("reset").onclick = () => flame.zoom(0);
  search.oninput = update;
  addEventListener("resize", () => flame.zoom(flame.focus));
  buttons[0].click();
}

addEventListener("DOMContentLoaded", async () => {
  try {
    const profile = await unpackProfile();
    drawHeading(profile);
    drawTimeline(profile);
    drawAllocations(profile);
    drawChains(profile);
    performance.mark("drawn");
  } catch (error) {
    byId("summary").textContent = `This page cannot be shown; it may be truncated. ${error}`;
    throw error;
  }
});
