import { checkFormat } from "./cloud.js";
import { causeOf, say } from "./dom.js";

/** The server answers a waiting request within 20 s. */
const ANSWER_LIMIT_MS = 30_000;
const SCENE_LIMIT_MS = 300_000;
const RETRY_MS = 1000;

class Unreachable extends Error {}

/** The page's side of `pointcl watch`. */
export class Connection {
  /** @type {LiveState | null} */
  state = null;
  token = new URLSearchParams(location.search).get("token");

  /**
   * Gives the status and the text. Throws Unreachable, or the server's cause for any refusal but a 412.
   * @param {string} route
   * @param {{method?: string, body?: string, headers?: Record<string, string>}} options
   */
  async request(route, options = {}, limit = ANSWER_LIMIT_MS) {
    const headers = { ...options.headers, ...(this.token ? { Authorization: `Bearer ${this.token}` } : {}) };
    let status;
    let text;
    const patience = new AbortController();
    const timer = setTimeout(() => patience.abort(), limit);
    try {
      const answer = await fetch(route, { ...options, headers, cache: "no-store", signal: patience.signal });
      [status, text] = [answer.status, await answer.text()];
    } catch {
      throw new Unreachable("There is no connection to pointcl.");
    } finally {
      clearTimeout(timer);
    }
    if (status === 401) throw new Error("pointcl refuses this page's token. Open the address that it printed.");
    if (status !== 200 && status !== 412) throw new Error(text.trim() || `pointcl answered with status ${status}.`);
    return { status, text };
  }

  async fetchState(query = "") {
    /** @type {LiveState} */
    const state = JSON.parse((await this.request(`state${query}`)).text);
    checkFormat(state, "pointcl-live");
    this.state = state;
    return state;
  }

  /**
   * Follows the survey for as long as the page is open.
   * @param {(state: LiveState) => void} onState
   * @param {(scene: Scene) => Promise<void>} onScene
   */
  async follow(onState, onScene) {
    /** @type {LiveState | null} */
    let seen = null;
    let lastContact = "";
    for (;;) {
      try {
        /** @type {LiveState} */
        const state = await this.fetchState(seen ? `?after=${seen.revision}` : "");
        lastContact = new Date().toLocaleTimeString();
        say("connection-notice", "");
        if (state.scene_revision !== seen?.scene_revision) {
          await onScene(JSON.parse((await this.request("scene", {}, SCENE_LIMIT_MS)).text));
        }
        if (state.revision !== seen?.revision) onState(state);
        seen = state;
      } catch (error) {
        // A server that was restarted counts its revisions anew.
        seen = null;
        const age = lastContact && ` This is the survey as of ${lastContact}.`;
        say("connection-notice", causeOf(error) + (error instanceof Unreachable ? `${age} Trying again…` : ""));
        await new Promise((resume) => setTimeout(resume, error instanceof Unreachable ? RETRY_MS : 5 * RETRY_MS));
      }
    }
  }

  /**
   * Applies a change to the newest regions, so that nobody else's work is overwritten.
   * @param {(features: Region[]) => Region[]} change
   */
  async changeRegions(change) {
    for (let attempt = 0; attempt < 3; ++attempt) {
      const { regions, regions_revision: revision } = await this.fetchState();
      const body = JSON.stringify({ ...regions, features: change(regions.features) });
      const headers = { "Content-Type": "application/json", "If-Match": revision };
      if ((await this.request("regions", { method: "PUT", body, headers })).status === 200) return;
    }
    throw new Error("The regions keep changing elsewhere. Try again.");
  }
}
