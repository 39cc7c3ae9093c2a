// Makes a node like a newer one by changing only what differs, so that focus, selection, scrolling and typed text stay.

export function patch(node, newer) {
  if (node.isEqualNode(newer)) return node;
  if (node.nodeType !== Node.ELEMENT_NODE) {
    node.data = newer.data;
    return node;
  }
  for (const name of node.getAttributeNames()) if (!newer.hasAttribute(name)) node.removeAttribute(name);
  for (const { name, value } of newer.attributes) if (node.getAttribute(name) !== value) node.setAttribute(name, value);
  const unused = new Map();
  for (const child of node.childNodes) unused.set(keyOf(child), [...(unused.get(keyOf(child)) ?? []), child]);
  const children = [...newer.childNodes].map((child) => {
    const match = unused.get(keyOf(child))?.shift();
    return match ? patch(match, child) : child;
  });
  for (const child of [...unused.values()].flat()) child.remove();
  arrange(node, children);
  return node;
}

// A row is known by its data-key, wherever it moves to.
function keyOf(node) {
  return `${node.nodeName} ${node.id || node.dataset?.key || ""}`;
}

// A node that is moved loses its focus and selection, so the others move around it.
function arrange(parent, children) {
  let next = parent.firstChild;
  for (const child of children) {
    while (next && child !== next && isInUse(child)) {
      const passed = next;
      next = next.nextSibling;
      passed.remove();
    }
    if (child === next) next = next.nextSibling;
    else parent.insertBefore(child, next);
  }
}

function isInUse(node) {
  return node.contains(document.activeElement) || node.contains(getSelection().anchorNode);
}
