import { mountPage } from "../../shared/page.js";
import { ExplorerPage } from "./ExplorerPage.jsx";
import "./explorer.css";

mountPage(ExplorerPage);
