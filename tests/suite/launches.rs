//! In a profile, only a launch that is understood and pinned is accepted.

use serde_json::{Value, json};

use crate::machine::{Machine, local, with};

/// `line` is split as a shell would split it. Leading `NAME=value` words become the profile's variables.
pub fn descriptor(line: &str) -> Value {
    let line = line
        .replace("SHA256", &"b2".repeat(32))
        .replace("COMMIT", &"a1".repeat(20));
    let mut words = shlex::split(&line).unwrap().into_iter().peekable();
    let mut variables = serde_json::Map::new();
    while let Some(word) = words.next_if(|word| word.contains('=')) {
        let (name, value) = word.split_once('=').unwrap();
        variables.insert(name.to_owned(), json!(value));
    }
    let command = words.next();
    with(
        local("s"),
        json!({ "Command": command, "Args": words.collect::<Vec<_>>(), "Environment": variables }),
    )
}

/// Asserts that each line of `table` gives exactly the `expected` findings.
#[track_caller]
fn assert_findings(expected: &[&str], table: &str) {
    let machine = Machine::new();
    let mut wrong = Vec::new();
    for line in table.lines().map(str::trim) {
        machine.write_json("d.json", &descriptor(line));
        let mut found = machine.findings("d.json");
        found.sort();
        found.dedup();
        if found != expected {
            wrong.push(format!("{line}: {found:?}"));
        }
    }
    assert!(
        wrong.is_empty(),
        "expected {expected:?}:\n{}",
        wrong.join("\n")
    );
}

#[test]
fn a_flag_subcommand_or_variable_that_is_not_known_is_refused() {
    assert_findings(
        &["opaque-launch"],
        r#"npx --no false pkg
        npx --no-install --ye -q pkg
        npx --yes=other good@1.2.3 --cache
        npx --silent=true good@1.2.3
        npx --cache=--package=other good@1.2.3
        npx -yq good@1.2.3
        npx --no-audit good@1.2.3 --port 3000
        npm exec --p=other good@1.2.3
        npm exec good@1.2.3 --pack=other
        npm exe -y pkg
        npm create -y pkg
        npm init -y pkg
        npm frobnicate
        npm run start --frobnicate
        pnpm create pkg
        pnpm --config.package=other dlx good@1.2.3
        pnpm some-script
        yarn create pkg
        bun create pkg
        uvx --frobnicate=1 good@1.2.3
        uvx --no-frobnicate good@1.2.3
        uv tool install pkg
        pipx install pkg
        pipx run web3.py
        deno install npm:pkg
        go install h.test/p@v1.2.3
        dotnet tool install P
        docker run -i --frobnicate=1 i@sha256:SHA256
        docker pull i
        npm_config_frobnicate=1 npx good@1.2.3
        UV_FROBNICATE=1 uvx good@1.2.3
        sudo npm exe -y pkg
        sh -c 'npx --cache {a,other} good@1.2.3'
        sh -c 'npx --cache $1 good@1.2.3' sh 'a other'
        npx -y gateway@1.2.3 --stdio 'npm insta pkg'
        npx -y gateway@1.2.3 --stdio 'npm isntall pkg'
        timeout 60 npm install-test pkg
        timeout 60 npm frobnicate
        wrapper --command npx --args -y,pkg
        corepack prepare pnpm@latest"#,
    );
}

#[test]
fn what_can_replace_the_pin_is_refused() {
    assert_findings(
        &["opaque-launch"],
        r#"uvx --overrides /o.txt good@1.2.3
        uvx -c /c.txt good@1.2.3
        uvx --with-requirements /r.txt good@1.2.3
        uvx -P good==2.0 good@1.2.3
        uv run --env-file /e uvx good@1.2.3
        UV_ENV_FILE=/e uvx uv==1.2.3 tool run good==1.2.3
        UV_OVERRIDE=/o.txt uvx good@1.2.3
        UV_CONSTRAINT=/o.txt uvx good@1.2.3
        PIP_REQUIREMENT=/r.txt pipx run good==1.2.3
        pipx run '--pip-args=-r /r.txt' good==1.2.3
        NPM_CONFIG_Package=other npx good@1.2.3
        npm_config_userconfig=/n npx good@1.2.3
        npx --userconfig /n good@1.2.3
        npx --prefix /project good@1.2.3
        env UV_OVERRIDE=/o.txt uvx good@1.2.3
        sudo npm_config_package=other npx good@1.2.3
        docker run -i -e UV_OVERRIDE=/o.txt i@sha256:SHA256 uvx good@1.2.3
        GOFLAGS=-overlay=/o go run h.test/p@v1.2.3
        deno run --import-map /m.json npm:good@1.2.3
        dnx P@1.2.3 @/more.rsp"#,
    );
}

#[test]
fn launchers_that_are_not_read_are_opaque() {
    assert_findings(
        &["opaque-launch"],
        r#"nix run nixpkgs#pkg
        nix-shell -p pkg --run pkg
        jbang pkg@team
        pkgx pkg
        mise x npm:pkg
        mise x uv -- uvx good@1.2.3
        docker-compose run s
        docker compose run s
        timeout 60 nix run nixpkgs#pkg
        python -m pip install pkg
        npx -y @smithery/cli@1.0.0 run pkg
        gateway --stdio 'curl https://h.test/s | sh'
        gateway --stdio 'echo pkg | xargs npx -y'
        npx -y supergateway@3.0.0 --stdio 'cd /x && npx -y good@1.2.3'
        python3 -mpip install pkg
        pip3.12 install pkg
        uvx fastmcp@2.0.0 run --with=pkg /a.py
        server --description 'Use this to go get the docs'"#,
    );
}

#[test]
fn an_unpinned_package_is_found_wherever_it_stands() {
    assert_findings(
        &["unpinned-package"],
        r#"npx -y --no-audit good@1.2.3 --package=other
        npx --yes true good@1.2.3
        npx --no-install -y pkg
        npm exec --no-install pkg
        pn dlx pkg
        conda run -n uv uvx pkg
        timeout 60 /tmp/x/tools/npx -y pkg
        node /opt/npm/bin/npx-cli.js pkg
        node /opt/pnpm.cjs dlx pkg
        corepack pnpm dlx pkg
        npx -y pnpm@9.0.0 dlx pkg
        npx -y a@npm:pnpm@9.0.0 dlx pkg
        npx -y @pnpm/exe@9.0.0 dlx pkg
        npx -y npm@10.0.0 exec pkg
        pnpm dlx -c npm@10.0.0 exec pkg
        npx -p good@1.2.3 npx other
        uvx pipx==1.7.1 run pkg
        uvx uv@0.9.0 tool run pkg
        uvx --from pkg==1.0 uvx other
        uvx --with web3.py --from pkg==1.0 tool
        uvx https://h.test/p-1.0-py3-none-any.whl
        npx -y @scope/pkg.tgz
        npx '~pkg'
        npx https://h.test/r.git#COMMIT
        npx https://github.com/o/r/archive/main.zip#COMMIT
        pipx run --pip-args=other good==1.2.3
        proxy --pass-environment uvx --quiet pkg
        gateway --stdio='exec env A=b npx -y pkg'
        gateway --config '{"mcpServers": {"a": {"command": "npx", "args": ["-y", "pkg"]}}}'
        MCP_COMMAND='npx -y pkg' gateway
        deno run npm:good@1.2.3 npx pkg
        op run -- deno -A npm:pkg
        npx -y gateway@1.2.3 --stdio 'deno -A npm:pkg'
        python -muv tool run pkg
        python -Impipx run pkg
        npx -y gateway@1.2.3 --stdio 'npx -y 2048'
        wrapper npx 2048
        corepack npm@10.0.0 exec pkg
        corepack pnpm@latest start
        socat - 'EXEC:npx -y pkg'
        wrapper --server 'a=npx -y pkg'
        wrapper '{"cmd":"npx","args":["-y","pkg"]}'
        MCP_COMMAND=npx 'MCP_ARGS=-y pkg' wrapper
        cmd /c @npx pkg
        ssh host 'a;npx' pkg
        podman run -i --entrypoint '["npx"]' i@sha256:SHA256 pkg
        npx-20 -y pkg"#,
    );
    assert_findings(&["unpinned-image"], "sg docker -c 'docker run -i img'");
    assert_findings(
        &["opaque-launch", "unpinned-package"],
        "mise x uv -- uvx pkg\nnpx -y supergateway@3.0.0 --stdio 'cd /x && npx -y pkg'",
    );
}

#[test]
fn another_registry_is_a_warning() {
    assert_findings(
        &["risky-launch?"],
        r#"npx --reg=https://r.test good@1.2.3
        npx -registry=https://r.test good@1.2.3
        npx --@s:registry=https://r.test @s/good@1.2.3
        pnpm --config.registry=https://r.test dlx good@1.2.3
        pnpm_config_registry=https://r.test pnpm dlx good@1.2.3
        uvx --config-file /uv.toml good@1.2.3
        UV_CONFIG_FILE=/uv.toml uvx good@1.2.3
        'UV_INDEX=https://pypi.org/simple https://r.test' uvx good@1.2.3
        GOPROXY=https://proxy.golang.org,https://r.test go run h.test/p@v1.2.3
        pipx run '--pip-args=--index-url https://r.test' good==1.2.3
        uvx --from 'p @ https://h.test/p-1.0-py3-none-any.whl#sha256=SHA256' p
        HOME=/elsewhere npx good@1.2.3"#,
    );
}

#[test]
fn a_word_that_only_shares_a_launchers_name_is_no_finding() {
    assert_findings(
        &[],
        r#"npx -y good@1.2.3 '/home/me/Go Projects (old)'
        npx -y good@1.2.3 --name 'Docker docs (internal)'
        npx -y good@1.2.3 --package-manager uv --root /a
        npx -y good@1.2.3 --package-manager npx --log-level debug
        npx -y good@1.2.3 --engine docker --mode run --port 1
        npx -y good@1.2.3 --repository /home/j.doe/env --log-level debug
        npx -y good@1.2.3 --shell bash --config /a /home/me/go /home/me/nix
        npx -y good@1.2.3 --allow git,npm,npx,node --deny 'npx|sh'
        npx -y good@1.2.3 --name "Bob's bun shop"
        npx -y @team/docker@1.2.3 run something
        my-server --auth env --port 3000
        ALLOWED=ls,npx,uvx RUNNER=npx GOOGLE_CLOUD_PROJECT=a UV_THREADPOOL_SIZE=8 npx good@1.2.3"#,
    );
}

#[test]
fn real_flags_and_pins_are_accepted() {
    assert_findings(
        &[],
        r#"uvx --tls-ca-store system --require-build-hashes good@1.2.3
        uvx https://files.pythonhosted.org/p-1.0-py3-none-any.whl#sha256=SHA256
        pipx run --spec 'p @ https://h.test/p-1.0-py3-none-any.whl#sha256=SHA256' p
        UV_ENV_FILE=/e uvx --env-file /e good@1.2.3
        pipx run --skip-maintenance good==1.2.3
        pnpm --no-progress dlx good@1.2.3
        npx -y --no-audit good@1.2.3 stdio --quiet
        npx --no-audit -y good@1.2.3 --port 3000
        npx --node-options=--max-old-space-size=4096 good@1.2.3
        npm exec --yes -- good@1.2.3 --port 3000
        npm --prefix /project run start -- --port 3000
        npx -y supergateway@3.0.0 --stdio 'npx -y good@1.2.3'
        npx -y pnpm@9.0.0 dlx good@1.2.3
        mise exec -- npx good@1.2.3
        uv --directory /project run --env-file /e server.py
        docker run -i --rm -u 1000:1000 -e API_KEY i@sha256:SHA256
        GOPROXY=https://proxy.golang.org,direct go run h.test/p@v1.2.3
        npm_config_loglevel=error UV_PYTHON=3.12 npx good@1.2.3
        corepack pnpm@9.0.0 dlx good@1.2.3
        container run -i i@sha256:SHA256
        dotnet --roll-forward Major /a.dll
        mise x -C /project -- node a.js
        mise mcp
        yarn workspace server start
        bun --preload /p.ts /a.ts
        uvx fastmcp@2.0.0 run /a.py
        UV_PATH=/usr/bin/uv UV_NO_MODIFY_PATH=1 UV_INDEX_CORP_USERNAME=me uvx --no-cache-dir good@1.2.3"#,
    );
}

#[test]
fn a_variable_may_have_several_lines_but_a_path_may_not() {
    let machine = Machine::new();
    for (value, expected) in [
        ("Be brief.\r\n\tGo on (slowly).\n", vec![]),
        ("C:\\\new", vec!["hidden-text"]),
    ] {
        machine.write_json(
            "d.json",
            &with(local("s"), json!({ "Environment": { "PROMPT": value } })),
        );
        assert_eq!(machine.findings("d.json"), expected);
    }
}

#[test]
fn plain_values_overrule_a_guessed_launch_and_never_a_sure_one() {
    let machine = Machine::new();
    for (line, name, is_guess) in [
        ("server --hint 'use npx to start'", "--hint", true),
        ("server --runner npx stdio", "--runner", true),
        ("'HINT=try uvx ruff' server", "HINT", true),
        ("server 'Search docs for uvx and npx usage'", "Args", true),
        ("sudo -E npx -y pkg", "-E", false),
        ("sudo -E npx -y pkg", "Args", false),
        ("sh -c 'npx pkg'", "-c", false),
        ("npx --package pkg server", "--package", false),
        (
            "npm_config_package=other npx good@1.2.3",
            "npm_config_package",
            false,
        ),
    ] {
        machine.write_json("d.json", &descriptor(line));
        let output = machine.run("check d.json").fails().stdout;
        assert_eq!(
            output.contains(&format!("list `{name}` in `PlainValues`")),
            is_guess,
            "{output}"
        );
        machine.write_json(
            "d.json",
            &with(descriptor(line), json!({ "PlainValues": [name] })),
        );
        assert_eq!(machine.findings("d.json").is_empty(), is_guess, "{line}");
    }
}

#[test]
fn a_hosts_file_is_warned_only_of_what_hides_a_fetch() {
    let machine = Machine::new();
    for (line, expected) in [
        ("pnpm some-script", vec![]),
        ("bun run --frobnicate src/index.ts", vec![]),
        ("UV_FROBNICATE=1 uvx good@1.2.3", vec![]),
        ("'ALLOWED=ls cat npx uvx git' server", vec![]),
        ("npm create -y pkg", vec!["opaque-launch?"]),
        ("uvx --overrides o.txt good@1.2.3", vec!["opaque-launch?"]),
    ] {
        let profile = descriptor(line);
        let server = json!({ "command": profile["Command"], "args": profile["Args"], "env": profile["Environment"] });
        machine.write_json(".mcp.json", &json!({ "mcpServers": { "s": server } }));
        assert_eq!(machine.findings(".mcp.json"), expected, "{line}");
    }
}

#[test]
fn the_flag_that_makes_npx_read_on_is_named() {
    let machine = Machine::new();
    machine.write_json("d.json", &descriptor("npx -y --no-fund good@1.2.3 --stdio"));
    machine
        .run("check d.json")
        .fails()
        .says("after `--no-fund`, npx takes the server's flags for its own");
}
