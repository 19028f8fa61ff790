/**
 * Wraps `load` so that only its newest call has an outcome.
 * A slow answer to an old question then never replaces a newer one.
 */
export function latestOnly(load, onLoaded, onFailed) {
  let newest = 0;
  return async (...values) => {
    const turn = ++newest;
    try {
      const loaded = await load(...values);
      if (turn === newest) onLoaded(loaded);
    } catch (error) {
      if (turn === newest) onFailed(error);
    }
  };
}
