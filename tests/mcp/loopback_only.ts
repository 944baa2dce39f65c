// Preloaded into other people's servers, which would listen on every interface, and some on a fixed port.

import { Server } from "node:net";

const { _listen2: bind } = Server.prototype;
Server.prototype._listen2 = function () {
  bind.call(this, "127.0.0.1", 0, 4);
  console.log(`loopback port ${this.address().port}`);
};
