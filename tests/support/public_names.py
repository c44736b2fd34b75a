"""Lists the names that a user's program can rely on. Run as a script, it prints them for a new release."""

import json
import re

import griffe
from program import BUILD, ROOT, run


def cpp_names():
    headers = sorted((ROOT / "lib" / "include" / "pointcl").glob("*.hpp"))
    options = ["--output-format=json", "--kinds-c++=+p-dn", "--fields=+a", "-IPOINTCL_API"]
    for line in run(*options, *headers, program="ctags").stdout.splitlines():
        tag = json.loads(line)
        name = f"{tag.get('scope')}::{tag['name']}"
        if tag.get("access") != "private" and "::detail" not in name and "__anon" not in name:
            yield f"{tag['path'].rpartition('/')[2]} {name}"


def names_below(parent):
    for name, member in parent.all_members.items() if parent.is_class else parent.members.items():
        if not member.is_public or (name.startswith("_") and name not in ("__init__", "__call__")):
            continue
        if member.is_attribute and parent.name in ("DGCNN", "PointNet2"):  # their inner modules
            continue
        yield member.path
        if member.is_module or member.is_class:
            yield from names_below(member)
        elif member.is_function:
            for place, parameter in enumerate(member.parameters):
                is_positional = "positional" in parameter.kind.value
                yield f"{member.path}({f'{place}: ' * is_positional}{parameter.name})"


def python_names():
    return names_below(griffe.load("pointcl", search_paths=[BUILD / "python"], allow_inspection=False))


def flags():
    for command in re.findall(r"^  (\w+) ", run("--help").stdout.decode(), re.MULTILINE):
        for names in re.findall(r"^  (-\S+)", run(command, "--help").stdout.decode(), re.MULTILINE):
            yield from (f"pointcl {command} {name}" for name in names.split(","))


def public_names():
    return {*cpp_names(), *python_names(), *flags()}


def json_keys(value, path=""):
    """The path of every key, through objects and lists."""
    if isinstance(value, dict):
        return {
            found
            for key, item in value.items()
            for found in (f"{path}.{key}", *json_keys(item, f"{path}.{key}"))
        }
    if isinstance(value, list):
        return {found for item in value for found in json_keys(item, path)}
    return set()


if __name__ == "__main__":
    print(*sorted(public_names()), sep="\n")
