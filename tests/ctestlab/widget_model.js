// The part of Jupyter's widget model that the editor uses; `kernel` calls Python.
async ([module, view]) => {
  const listeners = {};
  const model = {
    get: () => view,
    on: (event, listener) => (listeners[event] = listener),
    send: async (message) => {
      view = JSON.parse(await kernel(message));
      listeners["change:view"]();
      listeners["msg:custom"]();
    },
  };
  const widget = await import(`data:text/javascript,${encodeURIComponent(module)}`);
  widget.default.render({ model, el: document.getElementById("widget") });
};
