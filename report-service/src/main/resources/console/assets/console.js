// Periodically refreshes the elements marked data-live. Everything else works without JavaScript.

const REFRESH_INTERVAL_MS = 4000;
const refreshToggle = document.getElementById('refresh');

/** Returns whether replacing the region would lose the focus, an open dialog or a text selection. */
function isInUse(region) {
  const selection = getSelection();
  return region.querySelector(':focus-visible, :popover-open, :active') !== null
    || (!selection.isCollapsed && selection.containsNode(region, true));
}

/** Replaces the region's content, preserving expanded details elements and scroll positions. */
function updateRegion(region, newRegion) {
  const detailsStates = [...region.querySelectorAll('details[id]')].map(details => [details.id, details.open]);
  const scrollPositions = [...region.querySelectorAll('.scroll')].map(element => [element.scrollLeft, element.scrollTop]);
  region.replaceChildren(...newRegion.childNodes);
  detailsStates.forEach(([id, open]) => document.getElementById(id)?.toggleAttribute('open', open));
  region.querySelectorAll('.scroll').forEach((element, i) => element.scrollTo(...(scrollPositions[i] ?? [0, 0])));
}

function showRefreshState(state) {
  refreshToggle.dataset.state = state;
  refreshToggle.textContent = state;
}

async function refreshRegions() {
  const response = await fetch(location.href, {signal: AbortSignal.timeout(30000)});
  if (!response.ok) {
    return showRefreshState(response.status === 401 ? 'Logged out' : 'Not current');
  }
  const newDocument = new DOMParser().parseFromString(await response.text(), 'text/html');
  if (isPaused()) {
    return;
  }
  let deferred = false;
  for (const region of document.querySelectorAll('[data-live]')) {
    const newRegion = newDocument.getElementById(region.id);
    if (isInUse(region)) {
      deferred = true;
    } else if (newRegion && newRegion.innerHTML !== region.innerHTML) {
      updateRegion(region, newRegion);
    }
  }
  showRefreshState(deferred ? 'Held for you' : 'Live');
}

function isPaused() {
  return refreshToggle.getAttribute('aria-pressed') === 'false';
}

async function runRefreshLoop() {
  if (!document.hidden && !isPaused()) {
    await refreshRegions().catch(() => showRefreshState('Not current'));
  }
  setTimeout(runRefreshLoop, REFRESH_INTERVAL_MS);
}

if (document.querySelector('[data-live]')) {
  refreshToggle.hidden = false;
  refreshToggle.addEventListener('click', () => {
    refreshToggle.setAttribute('aria-pressed', isPaused());
    showRefreshState(isPaused() ? 'Paused' : 'Live');
  });
  // The first refresh is early, to load the data that the initial render did not wait for.
  setTimeout(runRefreshLoop, REFRESH_INTERVAL_MS / 4);
}

// On a narrow screen, scroll the current tab into view and center a wide diagram.
const tab = document.querySelector('.sidebar [aria-current]');
tab?.parentElement.scrollTo(tab.offsetLeft - innerWidth / 3, 0);
document.querySelectorAll('.canvas').forEach(canvas => canvas.scrollTo((canvas.scrollWidth - canvas.clientWidth) / 2, 0));

document.addEventListener('keydown', event => {
  if (event.key === '/' && !event.target.closest('input, textarea, select')) {
    event.preventDefault();
    document.getElementById('find')?.focus();
  }
});
