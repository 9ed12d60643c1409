for (const gallery of document.querySelectorAll(".maps")) {
  const { method, opacity, outlines, only } = gallery.querySelector("form").elements;
  const update = () => {
    let shown = 0;
    for (const card of gallery.querySelectorAll(".card")) {
      const layers = [...card.querySelectorAll(".heat")];
      for (const layer of layers) {
        layer.hidden = layer.dataset.method !== method.value;
        layer.style.opacity = opacity.value / 100;
      }
      for (const layer of card.querySelectorAll(".outline")) layer.hidden = !outlines.checked;
      card.hidden = !card.dataset.sets.split(" ").includes(only.value) || layers.every((one) => one.hidden);
      shown += !card.hidden;
    }
    gallery.querySelector("output").value = `${shown} shown`;
  };
  gallery.addEventListener("input", update);
  update();
}
