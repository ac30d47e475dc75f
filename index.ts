import { Config } from "@pulumi/pulumi";
import { labProgram } from "./components/program.js";

export const { nodes, kubeconfig, urls, gates } = labProgram(new Config("labwright").get("file") ?? "lab.yaml");
