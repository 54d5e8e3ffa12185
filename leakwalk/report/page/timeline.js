// The heap over time, stacked by site.
/* exported drawTimeline */

/** @param {Profile} profile */
function drawTimeline(profile) {
  const colours = "4e79a7 f28e2b 59a14f e15759 76b7b2 edc948 b07aa1 ff9da7 9c755f".split(" ");
  const unit = { i: "instructions", ms: "milliseconds", B: "bytes moved" }[profile.timeUnit];
  const compact = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 4 });
  const box = byId("timeline");

  let below = profile.times.map(() => 0);
  const layers = profile.series.map(({ label, bytes }, index) => {
    below = below.map((sum, moment) => sum + bytes[moment]);
    return { label, bytes, top: below, colour: `#${colours[index]}` };
  });
  const others = profile.heap.map((bytes, moment) => bytes - below[moment]);
  if (others.some(Boolean))
    layers.push({ label: "other sites", bytes: others, top: profile.heap, colour: "#c9cdd1" });
  layers.reverse(); // Each is filled down to zero, and the lower ones then cover it.

  const size = () => ({ width: Math.round(box.clientWidth * 0.62), height: 240 });
  const peak = profile.heap.indexOf(Math.max(...profile.heap));
  const plot = new uPlot(
    {
      ...size(),
      scales: { x: { time: false }, y: { range: (_plot, _low, high) => [0, 1.05 * high || 1] } },
      axes: [
        {
          values: (_plot, ticks) => ticks.map(compact.format),
          label: unit,
          labelSize: 16,
          size: 30,
        },
        {
          values: (_plot, ticks) => ticks.map(formatBytes),
          incrs: Array.from({ length: 53 }, (_, power) => 2 ** power),
          size: 75,
        },
      ],
      series: [
        {
          label: unit,
          value: (_plot, time) => (time === null ? "at the peak" : formatNumber(time)),
        },
        ...layers.map(
          ({ label, bytes, colour }) =>
            /** @type {import("uplot").Series} */ ({
              label,
              stroke: colour,
              fill: colour,
              points: { show: false },
              value: (_plot, _top, _series, moment) => formatBytes(bytes[moment ?? peak] ?? 0),
            }),
        ),
      ],
      // Hiding one layer of a stack would pass its bytes to the next.
      cursor: { bind: { click: () => null }, y: false },
    },
    [profile.times, ...layers.map(({ top }) => top)],
    box,
  );
  box.querySelectorAll("th").forEach((head) => (head.title = head.textContent ?? ""));
  addEventListener("resize", () => plot.setSize(size()));
}
