/** Keeps the head and tail of a text that is longer than `max` characters, and says how much went. */
export function cutMiddle(text: string, max: number): string {
  if (text.length <= max) return text;
  const half = Math.floor(max / 2);
  const omitted = text.length - 2 * half;
  return `${text.slice(0, half)}\n[… ${omitted} characters left out …]\n${text.slice(-half)}`.toWellFormed();
}
