import type { Command } from "commander";
import { pathOf, verbNamed, verbsOf } from "./verb-tree.js";

const FIRST_STEPS = ["init", "up", "kubectl get nodes", "doctor", "destroy"];

// Each is shown in the help of the verb that it starts with.
const EXAMPLES = `
init desktop
init vsphere-ubuntu --name course --pulumi
init rancher-course --lab 5
import cluster.yml --os ubuntu-22.04 -o lab.yaml
export -o cluster.yml
validate -f course.yaml
plan --request
images --json
template import noble.ova --disk 40
template check --boot
preflight -f cluster.yml
up
up -f course.yaml --yes --json
check --timeout 2m
doctor --hint
doctor -f cluster.yml
doctor --from evidence.tar.gz
explain etcd.no-quorum
repair --dry-run
bundle -o evidence.tar.gz
fault list
fault inject --node 2
fault undo
status --seat 7
list
ssh 2
ssh 1 uptime
load shop:1
forward 8080:1:30080
exec all -- docker ps
kubeconfig --path
kubectl get pods --all-namespaces
kubectl apply -f app.yaml
logins
handout
stop
start
checkpoint save before-lunch
checkpoint list
checkpoint delete before-lunch --yes
reset before-lunch
etcd snapshot monday
etcd list
etcd restore monday
certificates rotate --service kubelet
recreate --yes
destroy --yes
destroy --name demo
class plan --roster roster.xlsx --request
class up --roster roster.xlsx --seats 22 --for 5d
class status
class check --csv results.csv
class doctor --only 7
class lesson start kubernetes/1-pods
class lesson start ./week-2 --only 7 --step 3
class lesson next --skip
class grade --csv grades.csv
portal
class portal --host 0.0.0.0 --url https://labs.example.test:8421
class codes --only 7 --revoke
lesson list

lesson start kubernetes/1-pods
lesson start ./my-lesson
lesson show --hint
lesson shell
lesson shell 2
lesson check
lesson next
lesson status
lesson retry
lesson new my-lesson
lesson validate ./my-course
lesson test ./my-lesson --junit results.xml
class board --interval 1m
class cards
class exec all -- docker pull nginx
class copy exercises all
class checkpoint save monday
class checkpoint list
class checkpoint delete monday
class reset monday --only 1,3-5
class stop
class start
class fault inject
class fault list
class fault undo
class extend 2d
class destroy --only 21-22
run --timeout 45m --keep-on-failure 2h -- npm test
pool up --size 2 --for 12h
pool status
pool destroy --yes
reap --yes
reap --all
completion bash >> ~/.bashrc
`
  .trim()
  .split("\n");

export function examplesOf(program: Command, verb: Command): string[] {
  const own = EXAMPLES.filter((line) => pathOf(verbNamed(program, line.split(" "))) === pathOf(verb));
  return own.map((line) => `labwright ${line}`);
}

export function addExamples(program: Command): void {
  const section = (lines: string[]): string => ["", "Examples:", ...lines.map((line) => `  ${line}`)].join("\n");
  program.addHelpText("after", section(FIRST_STEPS.map((line) => `labwright ${line}`)));
  for (const verb of verbsOf(program)) verb.addHelpText("after", () => section(examplesOf(program, verb)));
}
