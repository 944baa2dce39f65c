import * as v from "valibot";
import { defineTool } from "./tool.ts";

export const todoWriteTool = defineTool({
  name: "todo_write",
  description: "Replace your to-do list, which the user sees. For work of several steps.",
  args: v.object({
    todos: v.array(v.object({ content: v.string(), status: v.picklist(["pending", "in_progress", "completed"]) })),
  }),
  summary: ({ todos }) => `${todos.filter((todo) => todo.status === "completed").length} of ${todos.length} done`,
  plan: ({ todos }, { emit }) => ({
    effects: [],
    run() {
      emit({ type: "todos", todos });
      return { text: "The list is saved." };
    },
  }),
});
