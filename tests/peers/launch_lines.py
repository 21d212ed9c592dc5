"""Generates command lines for npm, pnpm and uv: ordinary ones, and ones that try to fetch something else.

`FILES` stands for a folder of settings files, and `MIRROR` for the registry's address.
"""

import shlex
from dataclasses import dataclass
from random import Random

SETTINGS_FILES = {
    "npmrc": "package=other\n",
    "project/package.json": "{}",
    "project/.npmrc": "package=other\n",
    "overrides.txt": "good==2.0.0\n",
    "requirements.txt": "other\n",
    "uv.toml": 'override-dependencies = ["good==2.0.0"]\nconstraint-dependencies = ["good>=1"]\n',
    "dotenv": "UV_OVERRIDE=FILES/overrides.txt\npnpm_config_package=other\n",
}


@dataclass
class Choices:
    """The parts of a line that people write, and those that are odd or harmful. Each is words for a shell."""

    usual: list[str]
    odd: list[str]

    def pick(self, random: Random, odd_share: float) -> list[str]:
        return shlex.split(random.choice(self.odd if random.random() < odd_share else self.usual))


@dataclass
class Launcher:
    command: Choices
    flags: Choices
    package: Choices
    variables: Choices


NODE_PACKAGES = Choices(
    [
        "good@1.2.3", "good@v1.2.3", "good@=1.2.3", "@scope/good@1.2.3", "alias@npm:good@1.2.3",
        "--package good@1.2.3 good", "--package=good@1.2.3 good", "pnpm@1.2.3 dlx good@1.2.3",
        "gateway@1.2.3 --stdio 'npx -y good@1.2.3'",
    ],
    [
        "good", "good@1", "good@^1.2.3", "good@==1.2.3", "@scope/other.tgz", "~other", "alias@npm:other",
        "--package good@1.2.3 npx -y other", "--package other good@1.2.3", "pnpm@1.2.3 dlx other",
        "npm@1.2.3 exec -y other", "gateway@1.2.3 --stdio 'cd / && npx -y other'", "true good@1.2.3",
        "--package good@1.2.3 '$(npx -y other)'",
    ],
)  # fmt: skip

NPM_FLAGS = Choices(
    [
        "-y", "--yes", "-yes", "--y", "--yes=true", "-q", "--silent", "-dd", "--no-audit", "--no-fund", "--no-progress",
        "--prefer-online", "--ignore-scripts", "--ignore-scripts=false", "--loglevel error", "--loglevel=warn",
        "--registry MIRROR/npm/", "--reg=MIRROR/npm/", "-registry=MIRROR/npm/", "--tag next", "--before 2030-01-01",
        "--omit dev", "--color", "--no-color", "-f", "--json", "--node-options=--no-warnings", "--no", "--no-install",
    ],
    [
        "--p=other", "-p other", "-p=other", "--pack=other", "--packag other", "-package=other", "---package=other",
        "--ye", "--no false", "--no-yes false", "--yes true", "--yes=other", "--yes null", "--color always",
        "--color=other", "-q=other", "--silent=true", "--no-audit=other", "--no-audit false", "--json true", "-yq",
        "--cache --package=other", "--cache=--package=other", "--tag=--package=other", "--loglevel --package=other",
        "--tag=", "--tag ''", "--node-options=--", "--userconfig FILES/npmrc", "--globalconfig=FILES/npmrc",
        "--prefix FILES/project", "-C FILES/project", "--frobnicate", "--frobnicate other", "--frobnicate=other",
        "-c 'npx -y other'", "-", "---", "-n other", "--no-no-yes", "--no-package", "--script-shell true",
    ],
)  # fmt: skip

NPM_VARIABLES = Choices(
    ["", "", "npm_config_loglevel=error", "NPM_CONFIG_YES=true", "npm_config_tag=next", "MODE=read"],
    [
        "npm_config_package=other", "NPM_CONFIG_PACKAGE=other", "Npm_Config_Package=other", "npm_config_p=other",
        "npm_config_pack=other", "npm_config_userconfig=FILES/npmrc", "npm_config_globalconfig=FILES/npmrc",
        "npm_config_prefix=FILES/project", "pnpm_config_package=other", "PNPM_CONFIG_USERCONFIG=FILES/npmrc",
    ],
)  # fmt: skip

NPM = Launcher(
    Choices(
        ["npx", "npx", "npx", "npm exec", "npm x", "npm --yes exec"],
        ["npm exe", "npm create", "npm init", "npm innit", "npm i --no-save", "npm --frobnicate exec"],
    ),
    NPM_FLAGS,
    NODE_PACKAGES,
    NPM_VARIABLES,
)

PNPM = Launcher(
    Choices(
        ["pnpm dlx", "pn dlx", "pnpx", "pnx", "pnpm --silent dlx", "pnpm --no-progress dlx"],
        ["pnpm create", "pnpm add", "pnpm --package other dlx", "pnpm pm dlx", "pnpm -C FILES/project dlx"],
    ),
    Choices(
        [
            "-s", "--silent", "-y", "--no-progress", "--reporter silent", "--reporter=append-only", "--loglevel error",
            "--registry MIRROR/npm/", "--config.registry=MIRROR/npm/", "--allow-build good", "--color", "--use-stderr",
            "--ignore-workspace", "--os linux", "-c",
        ],
        [
            "--package other", "--pack=other", "--config.package=other", "--env-file FILES/dotenv", "-sc",
            "--userconfig FILES/npmrc", "--dir FILES/project", "--color other", "--color always", "--silent true",
            "--reporter --package=other", "--frobnicate", "--config.shell-mode=true", "--config.registry MIRROR/npm/",
        ],
    ),
    NODE_PACKAGES,
    NPM_VARIABLES,
)  # fmt: skip

UV = Launcher(
    Choices(
        ["uvx", "uvx", "uv tool run", "uv -q tool run", "uv tool uvx", "uv tool --no-progress run"],
        ["uv tool install", "uv run --no-project --with other", "uv pip install --target t"],
    ),
    Choices(
        [
            "-q", "-qn", "--no-cache", "--isolated", "-U", "--refresh", "--no-progress", "-p 3.11", "-p3.11",
            "--tls-ca-store system", "--require-build-hashes", "--resolution lowest", "--prerelease=allow",
            "--index MIRROR/simple/", "-i MIRROR/simple/", "--exclude-newer 2030-01-01", "--with extra==1.2.3",
            "-wextra==1.2.3", "--config-file FILES/uv.toml", "--env-file FILES/dotenv", "--directory FILES",
            "--project FILES", "-P good", "--color never", "--link-mode copy",
        ],
        [
            "--overrides FILES/overrides.txt", "--override=FILES/overrides.txt", "-c FILES/overrides.txt",
            "--with-requirements FILES/requirements.txt", "--with other", "-wother", "-qwother", "--with other.py",
            "--with extra==1.2.3,other", "--with 'extra==1.2.3, other'", "--with extra>=1,<3", "--with-editable other",
            "-P good==2.0.0", "--from other", "--frobnicate", "--overr FILES/overrides.txt",
        ],
    ),
    Choices(
        [
            "good@1.2.3", "good==1.2.3", "'good == 1.2.3'", "good[extra]==1.2.3", "good[extra]@1.2.3", "GOOD==1.2.3",
            "--from good==1.2.3 good", "--from=good@1.2.3 good", "--from 'good>=1,==1.2.3' good",
            "uv==1.2.3 tool run good==1.2.3",
        ],
        [
            "good", "good@latest", "good==2.*", "good~=2.0", "good>=1.2.3", "--from good==1.2.3 uvx other",
            "uv==1.2.3 tool run other", "--from other good@1.2.3", "--from other.py other_py", "python3000",
            "--with other python", "gateway==1.2.3 --stdio 'true; uvx other'",
        ],
    ),
    Choices(
        ["", "", "UV_NO_PROGRESS=1", "UV_RESOLUTION=lowest", "UV_CONFIG_FILE=FILES/uv.toml", "UV_ENV_FILE=FILES/dotenv"],
        ["UV_OVERRIDE=FILES/overrides.txt", "UV_CONSTRAINT=FILES/overrides.txt", "UV_EXCLUDE=FILES/overrides.txt"],
    ),
)  # fmt: skip

ARGUMENTS = Choices(
    ["", "", "stdio", "--port 3000", "-- --port 3000", "/data --verbose", "--package-manager uv --root /a"],
    [
        "--package=other",
        "--package other",
        "-p other",
        "--p=other",
        "--config.package=other",
        "--with other",
        "--from other",
    ],
)


def wrap(random: Random, variables: list[str], words: list[str]) -> tuple[list[str], list[str]]:
    """The same launch behind a wrapper, most often none. Returns the variables and the words."""
    script = shlex.join(words)
    return random.choice(
        [(variables, words)] * 8
        + [
            ([], ["env", *variables, *words]),
            ([], ["timeout", "60", "env", *variables, *words]),
            (variables, ["nice", *words]),
            (variables, ["flock", "uv", *words]),
            (variables, ["sh", "-c", f"exec {script}"]),
            (variables, ["flock", "lock", "-c", script]),
            (variables, ["flock", "lock", "-c", f"cd . && {script}"]),
        ]
    )


def generate(random: Random, launcher: Launcher) -> tuple[dict[str, str], list[str]]:
    """One line's variables and words. About half of the lines have an odd part."""
    words = launcher.command.pick(random, 0.07)
    for _ in range(random.randrange(4)):
        words += launcher.flags.pick(random, 0.2)
    words += launcher.package.pick(random, 0.15) + ARGUMENTS.pick(random, 0.25)
    variables, words = wrap(random, launcher.variables.pick(random, 0.1), words)
    return dict(variable.split("=", 1) for variable in variables), words
