// A picture or diagram that was shrunk to fit the page can be opened at its own size.
"use strict";

{
  const { element } = brain;

  /** Show a picture at its own size, in a dialog. */
  function enlarge(picture) {
    const close = element("button", { class: "chip" }, "Close");
    const whole = element("img", { src: picture.src, alt: picture.alt });
    const dialog = element("dialog", { class: "enlarged", "aria-label": "The picture at its own size" }, close, whole);
    close.addEventListener("click", () => dialog.close());
    dialog.addEventListener("close", () => dialog.remove());
    document.body.append(dialog);
    dialog.showModal();
  }

  /** Let a click enlarge a picture whenever it is shrunk. A diagram gets a button too. */
  function offer(picture) {
    const isShrunk = () => picture.naturalWidth > picture.clientWidth * 1.1;
    const button = element("button", { class: "chip enlarge", hidden: "" }, "Enlarge");
    button.addEventListener("click", () => enlarge(picture));
    picture.addEventListener("click", () => isShrunk() && enlarge(picture));
    picture.closest(".diagram")?.after(button);
    const update = () => {
      picture.classList.toggle("shrunk", isShrunk());
      button.hidden = !isShrunk();
    };
    new ResizeObserver(update).observe(picture);
  }

  document.querySelectorAll(".prose img:not(a img)").forEach(offer);
}
