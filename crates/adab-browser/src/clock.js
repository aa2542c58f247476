// The virtual clock stands still while a script runs, so a loop that waits for the time to pass
// would never end. Once the same instant has been read very often, each reading moves it on.
(() => {
  const creeping = (read) => {
    let instant, readings, ahead = 0;
    return () => {
      const now = read();
      readings = now === instant ? readings + 1 : 0;
      instant = now;
      ahead += readings > 10000 ? 0.125 : 0;
      return now + ahead;
    };
  };
  const date = creeping(Date.now);
  Date.now = () => Math.floor(date());
  performance.now = creeping(performance.now.bind(performance));
  globalThis.Date = Date.prototype.constructor = new Proxy(Date, {
    construct: (real, parts, kind) => Reflect.construct(real, parts.length ? parts : [date()], kind),
  });
})();
