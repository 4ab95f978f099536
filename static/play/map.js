// Defines <place-map>. The first place that a page shows loads this file.
import "../vendor/leaflet/leaflet.js";

const sheet = document.createElement("link");
sheet.rel = "stylesheet";
sheet.href = new URL("../vendor/leaflet/leaflet.css", import.meta.url);
const styled = new Promise((resolve) => (sheet.onload = sheet.onerror = resolve));
document.head.append(sheet);

// A grid of coordinates lies under the tiles, so that something shows when they fail.
const Graticule = L.GridLayer.extend({
  createTile(cell) {
    const tile = L.DomUtil.create("div", "graticule");
    const { lat, lng } = this._map.unproject(cell.scaleBy(this.getTileSize()), cell.z);
    const digits = Math.floor(cell.z / 4);
    tile.textContent = `${lat.toFixed(digits)}, ${lng.toFixed(digits)}`;
    tile.ariaHidden = true;
    return tile;
  },
});

class PlaceMap extends HTMLElement {
  connectedCallback() {
    styled.then(() => this.isConnected && !this.map && this.draw());
  }

  disconnectedCallback() {
    this.resizing?.disconnect();
    this.map?.remove();
    this.map = null;
  }

  draw() {
    const { lat, lon, tiles, credit, in: zoomInTitle, out: zoomOutTitle } = this.dataset;
    const center = [+lat, +lon];
    const onCard = !!this.closest(".item"); // On other pages the wheel must scroll the page.
    const options = { zoom: 16, maxZoom: 19, zoomControl: false, attributionControl: false };
    const map = (this.map = L.map(this, { center, scrollWheelZoom: onCard, ...options }));
    new Graticule({ tileSize: 128 }).addTo(map);
    if (tiles) {
      // OpenStreetMap refuses requests that do not name the site.
      L.tileLayer(tiles, { maxZoom: 19, zIndex: 2, referrerPolicy: "origin" }).addTo(map);
      const text = Object.assign(document.createElement("span"), { textContent: credit });
      if (credit) L.control.attribution({ prefix: text.outerHTML }).addTo(map);
    }
    L.control.zoom({ zoomInTitle, zoomOutTitle }).addTo(map);
    L.control.scale({ imperial: false }).addTo(map);
    const icon = L.divIcon({ className: "pin", iconSize: [18, 18] });
    L.marker(center, { icon, interactive: false, keyboard: false }).addTo(map);
    this.resizing = new ResizeObserver(() => map.invalidateSize());
    this.resizing.observe(this);
  }
}
customElements.define("place-map", PlaceMap);
