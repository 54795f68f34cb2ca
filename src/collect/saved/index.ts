export { SavingSink } from "./save.js";
