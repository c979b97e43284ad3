// dist/embed-editor.js: the heavy part of an embed, handed to the script that asked for it.

import { EDITOR_EVENT } from "./protocol.ts";
import { mount } from "./view.ts";

document.currentScript?.dispatchEvent(new CustomEvent(EDITOR_EVENT, { detail: mount }));
