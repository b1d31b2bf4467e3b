import { Request, type RequestInit, Response } from "../bodies.ts";
import { Headers } from "../headers.ts";
import { send } from "../host/http.ts";
import { needCall } from "../loop.ts";
import "./events.ts";

async function fetch(input: string | URL | Request, init?: RequestInit): Promise<Response> {
  needCall("fetch");
  return send(new Request(input, init));
}

Object.assign(globalThis, { fetch, Headers, Request, Response });
