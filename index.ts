import { Config } from "@pulumi/pulumi";
import { Lab } from "./components/index.js";

const lab = Lab.fromFile(new Config("labwright").get("file") ?? "lab.yaml");

export const { nodes, kubeconfig, urls, gates } = lab;
