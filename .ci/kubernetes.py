"""The checks of .ci/suites/kubernetes, which has started an API server and unpacked the image.

There is no kubelet or container engine, so `container` does their part: it gives the process the
Pod's arguments, environment, user, volumes and read-only root.
"""

import json
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import time
import urllib.error
import urllib.request
from base64 import b64decode
from contextlib import ExitStack, contextmanager
from pathlib import Path

WORK = Path(sys.argv[1])
ROOT = WORK / "root"
IMAGE = json.loads((WORK / "image.json").read_text())["OCIv1"]["config"]
ADMIN_TOKEN = "the-suites-admin"
POD_IP = "127.0.0.2"
STRICT = ["--validate=strict", "--warnings-as-errors"]
# What the server may take after its drain: the sum of the timeouts in server/src/app.rs.
AFTER_DRAIN = 14
# The sum of the pools in server/src/storage, and what PostgreSQL allows an ordinary role.
POD_CONNECTIONS = 9
POSTGRES_CONNECTIONS = 97
WORKER_CONNECTIONS = 1
CLIENTS = "SELECT COUNT(*) - 1 FROM pg_stat_activity WHERE backend_type = 'client backend'"


def kubectl(*words, given=None, refused=None):
    """Returns its output. It must succeed, or else fail with `refused` in its message."""
    text = given and json.dumps(given)
    done = subprocess.run(
        ["kubectl", *words], input=text, capture_output=True, text=True, check=False
    )
    assert (done.returncode != 0) == bool(refused), done
    assert (refused or "") in done.stderr, done
    return done.stdout


def fetch(*what):
    return json.loads(kubectl("get", *what, "-o", "json"))


def psql(sql):
    query = ["psql", "-XAtc", sql, os.environ["POSTGRES_URL"]]
    return subprocess.check_output(query, text=True).strip()


def wait_until(what, is_so):
    for _ in range(1200):
        if is_so():
            return
        time.sleep(0.1)
    raise AssertionError(f"gave up waiting until {what}")


def admit_pod(name, deployment="tenhertz"):
    """A Pod of the Deployment, as the API server has completed it."""
    pod = {"apiVersion": "v1", "kind": "Pod", **fetch("deployment", deployment)["spec"]["template"]}
    pod["metadata"]["name"] = name
    kubectl("create", *STRICT, "-f", "-", given=pod)

    # Both gates must be seen to close, or passing them would show nothing.
    pod["metadata"]["name"] = "control"
    security = pod["spec"]["containers"][0]["securityContext"]
    security["allowPrivilegeEscalation"] = True
    kubectl("create", "-f", "-", given=pod, refused='violates PodSecurity "restricted')
    security.update(allowPrivilegeEscalation=False, readOnlyRoot=True)
    kubectl("create", *STRICT, "-f", "-", given=pod, refused="unknown field")
    return fetch("pod", name)["spec"]


def environment(spec):
    """The image's variables, those that a kubelet adds for each Service, and the Pod's own."""
    found = dict(pair.split("=", 1) for pair in IMAGE["Env"])
    for service in fetch("services")["items"]:
        name = service["metadata"]["name"].upper().replace("-", "_")
        ip, port = service["spec"]["clusterIP"], service["spec"]["ports"][0]
        number, url = str(port["port"]), f"tcp://{ip}:{port['port']}"
        link = f"{name}_PORT_{number}_TCP"
        found |= {f"{name}_SERVICE_HOST": ip, f"{name}_SERVICE_PORT": number, f"{name}_PORT": url}
        found |= {f"{name}_SERVICE_PORT_{port['name'].upper()}": number, link: url}
        found |= {f"{link}_PROTO": "tcp", f"{link}_PORT": number, f"{link}_ADDR": ip}
    assert found["TENHERTZ_PORT"].startswith("tcp://")
    for variable in spec["containers"][0]["env"]:
        source = variable.get("valueFrom", {})
        if secret := source.get("secretKeyRef"):
            value = b64decode(fetch("secret", secret["name"])["data"][secret["key"]]).decode()
        elif field := source.get("fieldRef"):
            value = {"status.podIP": POD_IP}[field["fieldPath"]]
        else:
            value = variable["value"]
        found[variable["name"]] = value
    return found


def in_image(arguments, env):
    """Starts the image's entry point as its user, with no capabilities and no way to gain any."""
    setpriv = [
        shutil.which("setpriv"),
        "--no-new-privs",
        "--bounding-set=-all,+setuid,+setgid,+sys_chroot",
    ]
    user, group = IMAGE["User"].split(":")
    enter = [
        shutil.which("unshare"),
        f"--root={ROOT}",
        f"--wd={IMAGE['WorkingDir']}",
        "-S",
        user,
        "-G",
        group,
    ]
    command = [*setpriv, *enter, *IMAGE["Entrypoint"], *arguments]
    return subprocess.Popen(command, env=env, stdout=subprocess.PIPE, text=True)


@contextmanager
def mounted(source, target, mode):
    subprocess.run(["mount", "--bind", "-o", mode, source, target], check=True)
    try:
        yield
    finally:
        subprocess.run(["umount", target], check=True)


@contextmanager
def container(spec):
    """Runs the Pod's container until SIGTERM, which must end it cleanly within the grace period.

    It yields the server's URL. A worker has none.
    """
    own, security = spec["containers"][0], spec["securityContext"]
    assert IMAGE["User"] == f"{security['runAsUser']}:{security['runAsGroup']}"
    assert own["securityContext"]["readOnlyRootFilesystem"]
    assert "command" not in own
    (ROOT / "proc").mkdir(exist_ok=True)
    with ExitStack() as stack:
        stack.enter_context(mounted(ROOT, ROOT, "ro"))
        # A container engine always mounts this. A worker finds its own program there.
        stack.enter_context(mounted("/proc", ROOT / "proc", "ro"))
        for mount in own["volumeMounts"]:
            volume = tempfile.mkdtemp(dir=WORK)
            os.chown(volume, 0, security["fsGroup"])
            os.chmod(volume, 0o2770)
            stack.enter_context(mounted(volume, f"{ROOT}{mount['mountPath']}", "rw"))
        server = stack.enter_context(in_image(own["args"], environment(spec)))
        stack.callback(server.kill)
        if "ports" in own:
            assert server.stdout.readline().startswith("listening on")
        else:
            wait_until("the worker connects", lambda: int(psql(CLIENTS)) > 0)
        process = Path(f"/proc/{server.pid}")
        status = (process / "status").read_text()
        assert f"Uid:\t{security['runAsUser']}\t" in status
        assert f"CapEff:\t{0:016}" in status
        assert os.statvfs(process / "root").f_flag & os.ST_RDONLY
        yield "ports" in own and f"http://{POD_IP}:{own['ports'][0]['containerPort']}"
        server.send_signal(signal.SIGTERM)
        assert server.wait(spec["terminationGracePeriodSeconds"]) == 0
        assert ADMIN_TOKEN not in server.stdout.read()


def get(url):
    """The status and body. A status of failure is an answer too."""
    request = urllib.request.Request(url, headers={"Authorization": f"Bearer {ADMIN_TOKEN}"})
    try:
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(
            request, timeout=60
        ) as reply:
            return reply.status, reply.read()
    except urllib.error.HTTPError as refusal:
        return refusal.code, refusal.read()


def check_serving(spec, url):
    own = spec["containers"][0]
    for probe in ("startupProbe", "livenessProbe", "readinessProbe"):
        assert own[probe]["httpGet"]["port"] == own["ports"][0]["name"]
        assert get(url + own[probe]["httpGet"]["path"])[0] == 200, probe
    assert get(url + "/")[0] == get(url + "/database")[0] == 200
    # The house bots' round gives something to store.
    wait_until("a room opens", lambda: json.loads(get(url + "/api/rooms")[1])["rooms"])
    env = environment(spec)
    with in_image(["admin", "end-round"], env) as admin:
        assert admin.wait() == 0
    leaderboard = url + "/api/leaderboard?game=rogue"
    wait_until("a result is stored", lambda: json.loads(get(leaderboard)[1])["entries"])

    pause = own["lifecycle"]["preStop"]["sleep"]["seconds"]
    drain = int(env["TENHERTZ_DRAIN"].removesuffix("s"))
    assert spec["terminationGracePeriodSeconds"] > pause + drain + AFTER_DRAIN


def check_ingress(spec, url):
    """The Ingress leads only to the public port, which has no private route. Returns the other."""
    ingress = fetch("ingress/tenhertz")["spec"]
    assert ingress["ingressClassName"]
    ports = {port["name"]: port["containerPort"] for port in spec["containers"][0]["ports"]}
    for rule in ingress["rules"][0]["http"]["paths"]:
        for port in fetch("service", rule["backend"]["service"]["name"])["spec"]["ports"]:
            assert url == f"http://{POD_IP}:{ports[port['targetPort']]}"
    for prefix in ("", "/RogueCloudServer"):
        for path in ("/metrics", "/metrics/", "/api/pod"):
            assert get(url + prefix + path)[0] == 404
    pod = fetch("deployment/tenhertz")["spec"]["template"]["metadata"]
    internal = f"http://{POD_IP}:{pod['annotations']['prometheus.io/port']}"
    assert b"tenhertz_rooms" in get(internal + "/metrics")[1]
    return internal


def check_one_pod(spec, url):
    assert get(url + "/api/admin/backup")[1].startswith(b"SQLite format 3")
    assert fetch("pvc/tenhertz")["spec"]["accessModes"] == ["ReadWriteOncePod"]
    own = spec["containers"][0]
    assert own["readinessProbe"]["httpGet"] == own["livenessProbe"]["httpGet"]


def check_several_pods(spec, internal):
    assert internal == "http://" + psql("SELECT address FROM pods")
    assert spec["containers"][0]["readinessProbe"]["httpGet"]["path"] == "/ready"
    deployment = fetch("deployment/tenhertz")["spec"]
    assert deployment["minReadySeconds"] >= spec["terminationGracePeriodSeconds"]
    surge = deployment["strategy"]["rollingUpdate"]["maxSurge"]
    most_pods = fetch("hpa/tenhertz")["spec"]["maxReplicas"] + 2 * surge
    most_workers = fetch("hpa/tenhertz-worker")["spec"]["maxReplicas"]
    assert most_pods * POD_CONNECTIONS + most_workers * WORKER_CONNECTIONS <= POSTGRES_CONNECTIONS


def queue_trial(spec, url):
    """Hands in the smallest WebAssembly module, which is no bot. Only a sandbox can tell that."""
    env = environment(spec) | {"TENHERTZ_URL": url, "TENHERTZ_NAME": "ada"}
    (ROOT / "tmp/bot.wasm").write_bytes(b"\0asm\1\0\0\0")
    command = ["submit", "/tmp/bot.wasm", "--game", "tictactoe"]
    with in_image(command, env | {"TENHERTZ_PASSWORD": "correct horse"}) as submit:
        wait_until("the trial is queued", lambda: psql("SELECT state FROM jobs") == "open")
        submit.kill()


def check_worker():
    labels = fetch("deployment/tenhertz-worker")["spec"]["template"]["metadata"]["labels"]
    assert not fetch("service/tenhertz")["spec"]["selector"].items() <= labels.items()
    with container(admit_pod("worker", "tenhertz-worker")):
        wait_until("the trial is played", lambda: psql("SELECT state FROM jobs") != "open")
        assert psql("SELECT j.state, v.state FROM jobs j, versions v") == "done|rejected"
        assert int(psql(CLIENTS)) == WORKER_CONNECTIONS


def main():
    for variant in ("base", "scale"):
        # The second is applied over the first, as by an operator who has outgrown it.
        kubectl("apply", *STRICT, "-k", f"k8s/{variant}")
        if variant == "base":
            # A controller would make this, and the operator the Secret.
            kubectl("create", "serviceaccount", "default")
            secrets = {"admin-token": ADMIN_TOKEN, "database-url": os.environ["POSTGRES_URL"]}
            kubectl(
                "create",
                "secret",
                "generic",
                "tenhertz",
                *(f"--from-literal={k}={v}" for k, v in secrets.items()),
            )
        spec = admit_pod(variant)
        with container(spec) as url:
            check_serving(spec, url)
            internal = check_ingress(spec, url)
            if variant == "base":
                check_one_pod(spec, url)
            else:
                check_several_pods(spec, internal)
                queue_trial(spec, url)
        print(f"k8s/{variant}: accepted, admitted as restricted, and served from a read-only root")
    check_worker()
    print("k8s/scale: a worker played a hosted match from a read-only root")


main()
