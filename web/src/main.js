/** @import {Diff, Page, Profile} from "./data.js" */
import { DiffPage } from "./diff_page.js";
import { ProfilePage } from "./profile_page.js";

/** @type {Page & (Profile | Diff)} */
const pageData = JSON.parse(document.getElementById("data")?.textContent ?? "");
(pageData.kind === "diff" ? new DiffPage(pageData) : new ProfilePage(pageData)).show();
