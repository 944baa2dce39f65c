prompt: >
  invoice.ts and receipt.ts each have their own copy of formatCents. Move it to a new module, money.ts, and import it
  in both.
needs: deno
files:
  invoice.ts: |
    const formatCents = (cents: number) => (cents / 100).toFixed(2);
    export const invoice = (cents: number) => `Due: ${formatCents(cents)}`;
  receipt.ts: |
    const formatCents = (cents: number) => (cents / 100).toFixed(2);
    export const receipt = (cents: number) => `Paid: ${formatCents(cents)}`;
script:
  - write_file: { path: money.ts, content: "export const formatCents = (cents: number) => (cents / 100).toFixed(2);\n" }
  - shell: sed -i.old 's|^const formatCents.*|import { formatCents } from "./money.ts";|' *.ts && rm *.old
expect:
  - { file: invoice.ts, lacks: toFixed }
  - { file: receipt.ts, lacks: toFixed }
  - run: |
      deno eval 'import { formatCents } from "./money.ts"; import { invoice } from "./invoice.ts";
        import { receipt } from "./receipt.ts"; console.log(formatCents(5), invoice(1250), receipt(99))'
    prints: "0.05 Due: 12.50 Paid: 0.99"
