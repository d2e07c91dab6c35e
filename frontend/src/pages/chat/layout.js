/** Returns whether chat.css uses its two-column layout. */
export const isWideScreen = () => matchMedia("(width > 860px)").matches;
