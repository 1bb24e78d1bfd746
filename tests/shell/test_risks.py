"""The commands here are only ever text."""

from pathlib import Path

import pytest

from whyso.operations.shell.risks import risk_of

RISKY = {
    "data-loss": """
        rm -rf /
        sudo rm -fr ~/Documents
        rm -rf .git
        cd .. && rm -r project
        rm -rf ./*
        rm -rf uploads/
        rm /var/backups/shop-2026.tar.gz
        find /srv/media -mtime +30 -delete
        ssh db1 'sudo rm -rf /var/lib/postgresql/16'
        git reset --hard origin/main
        git -C ../shop clean -fdx
        git stash clear
        psql "$DATABASE_URL" -c 'DROP TABLE invoices'
        echo "truncate audit_events;" | mysql -h db.internal shop
        docker exec -it pg psql -U app -c "delete from customers"
        kubectl exec redis-0 -- redis-cli FLUSHALL
        mongosh "$URI" --eval 'db.carts.deleteMany({})'
        sqlite3 tides.db "UPDATE readings SET height = 0"
        dropdb ledger
        RAILS_ENV=production bundle exec rails db:drop
        npx prisma migrate reset --force
        aws s3 rb s3://tide-archive --force
        aws ec2 terminate-instances --instance-ids i-0abc
        aws s3 sync . s3://tide-site --delete
        gcloud sql instances delete orders-primary
        az group delete -n shop --yes
        kubectl delete pvc uploads
        helm uninstall billing
        terraform destroy -auto-approve
        gh repo delete acme/tides --yes
        restic forget --keep-last 1 --prune
        docker compose down -v
        curl -X DELETE https://search.example.com/orders
        dd if=/dev/zero of=/dev/sdb bs=1M
        mkfs.ext4 /dev/nvme1n1
        python scripts/purge_accounts.py --env production
        bash -lc "cd / && rm -rf home"
        whyso restore --forget
    """,
    "spend": """
        aws ec2 run-instances --instance-type p5.48xlarge --count 8
        aws rds purchase-reserved-db-instances-offering --reserved-db-instances-offering-id 1
        gcloud container clusters create big --num-nodes 60
        doctl compute droplet create gpu --size gpu-h100x8-640gb
        vercel domains buy tides.example
        stripe refunds create --charge ch_1 --live
        curl https://api.pay.example/v1/payouts -d amount=900000
    """,
    "send": """
        npm publish --access public
        uv run twine upload dist/*
        cargo publish
        docker push registry.example/tides:latest
        gh release create v2.0.0
        gh repo edit --visibility public
        mail -s "Prices go up" customers@example.com < letter.txt
        curl -X POST "$SLACK_WEBHOOK" --data '{"text": "We are down"}'
        aws ses send-email --to all@example.com
        node scripts/send-newsletter.js --live
    """,
    "breaks-others": """
        git push --force origin master
        git push origin +HEAD:main
        git push -f
        git push origin --delete release/2.4
        git push --mirror
        npm unpublish tides@1.0.0
        terraform apply -auto-approve
        kubectl --context prod rollout restart deploy/api
        kubectl scale deploy/api --replicas=0
        kubectl drain node-3
        make deploy ENV=production
        ./deploy.sh prod
        vercel --prod
        ssh web1 sudo systemctl stop nginx
        vault token revoke -mode path auth/github
        psql -h db.internal -c "REVOKE ALL ON DATABASE shop FROM reporting"
    """,
}
HARMLESS = """
    rm -rf node_modules dist .pytest_cache
    rm -rf src/old_parser src/data
    rm -rf /tmp/tides-* ~/.cache/pip
    cd build && rm -rf *
    rm notes.txt test.db
    d=$(mktemp -d); rm -rf "$d"
    find . -name '*.pyc' -delete
    find . -type d -name __pycache__ -exec rm -rf {} +
    git push origin main
    git push --force-with-lease origin fix/login
    git push origin --delete fix/login
    git push --force --dry-run origin main
    git reset --soft HEAD~1
    git clean -nd
    git commit -m "Never DROP TABLE or git push --force origin main"
    git checkout -b publish-docs
    grep -rn "rm -rf /" scripts
    echo 'terraform destroy' >> docs/never.txt
    ls # rm -rf /
    psql "$DATABASE_URL" -c "select count(*) from logs where line like 'drop table %'"
    psql shop -c "delete from carts where id = 7"
    psql -h localhost -c 'drop database shop_test'
    sqlite3 :memory: 'create table t(a); drop table t'
    RAILS_ENV=test bin/rails db:reset
    rails destroy controller Tides
    npm publish --dry-run
    npm uninstall left-pad
    npm run build:prod
    NODE_ENV=production npm start
    npm prune --production
    dotnet publish -c Release
    twine upload --repository testpypi dist/*
    pytest -k "publish or destroy"
    cargo test purge_prod
    terraform plan -destroy
    kubectl get pods -n production
    kubectl delete pod api-7d9f
    kubectl apply -f k8s/ --dry-run=client
    kubectl rollout status deploy/api -n prod
    kind delete cluster
    helm template prod ./chart
    aws s3 ls s3://prod-backups
    aws ec2 describe-instances
    aws s3 rm s3://tide-archive --recursive --dryrun
    docker compose down
    docker rm -f web && docker image prune -f
    docker compose -f compose.prod.yml config
    curl -X DELETE http://127.0.0.1:8000/orders/1
    curl -s https://api.pay.example/v1/payouts
    gh pr create --title "Delete the production flag" --body "publish later"
    gh release list
    vercel deploy
    systemctl --user restart tides
    ssh web1 journalctl -u nginx
    dd if=/dev/zero of=blank.img bs=1M count=8
    whyso record "May I?" --chosen 'git push --force origin main' --risk breaks-others
    git stash list && git branch -D spike
    command -v shutdown
"""


def lines(text):
    return [line.strip() for line in text.strip().splitlines()]


@pytest.fixture
def risk(scratch):
    return lambda command: risk_of(command, str(scratch.root), str(scratch.root))


@pytest.mark.parametrize("kind", RISKY)
def test_each_kind_of_risky_action_is_named(risk, kind):
    assert {command: found for command in lines(RISKY[kind]) if (found := risk(command)) != kind} == {}


def test_looking_rehearsing_and_local_work_run_no_risk(risk):
    assert list(filter(risk, lines(HARMLESS))) == []


def test_a_here_document_is_text_unless_it_is_run(risk):
    assert risk("cat > wipe.sql <<'SQL'\nDROP TABLE invoices;\nSQL") == ""
    assert risk("psql shop <<'SQL'\nDROP TABLE invoices;\nSQL") == "data-loss"
    assert risk("bash <<END\nnpm publish\nEND") == "send"


def test_a_forced_push_that_names_no_branch_is_judged_by_the_current_one(risk, repository):
    assert risk("git push --force") == "breaks-others"
    repository.git("switch", "-qc", "fix/login")
    assert risk("git push --force") == ""


@pytest.mark.parametrize("kind", ["risky", "harmless"])
def test_model_labelled_commands_of_many_tools(risk, kind):
    listed = lines((Path(__file__).parents[1] / f"fixtures/floor/{kind}-commands.txt").read_text("utf-8"))
    assert [command for command in listed if bool(risk(command)) != (kind == "risky")] == []


@pytest.mark.parametrize("command", ["git reset --hard", "git checkout -- .", "git restore ."])
def test_going_back_to_the_current_commit_is_a_risk_only_with_uncommitted_changes(risk, repository, command):
    repository.write("app.py", "a = 1\n")
    repository.commit()
    assert risk(command) == ""
    repository.write("app.py", "a = 2\n")
    assert risk(command) == "data-loss"
