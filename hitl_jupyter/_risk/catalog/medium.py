"""What is worth a note."""

from .table import rule

RULES = (
    rule("write-file", "medium", "writes a file that may exist", "写入可能已存在的文件"),
    rule(
        "install",
        "medium",
        "installs packages",
        "安装软件包",
        commands="""
        pip|pip3|pip3.*|pipx|conda|mamba|micromamba|npm|brew|apt|apt-get|yum|dnf install
        uv pip|tool install
        uv|poetry|yarn|apk add
        """,
    ),
    # It becomes deploy-production where an argument names production.
    rule(
        "deploy",
        "medium",
        "deploys a service",
        "部署服务",
        calls="*.deploy|*.deploy_*|*.update_endpoint|*.create_endpoint",
        commands="""
        kubectl|oc apply|replace|scale|set|patch
        kubectl|oc rollout restart|undo
        helm install|upgrade|rollback
        terraform|tofu|terragrunt|pulumi apply|up
        gcloud|aws|az|serverless|sls|cdk|sam|fly|flyctl|firebase|modal|eb ... deploy|deploy-model
        make|npm|yarn|just|cap ... deploy*
        deploy|deploy.*|deploy[_-]*|ansible-playbook
        """,
    ),
    rule(
        "create-resource",
        "medium",
        "creates a resource",
        "创建资源",
        calls="""
        *.create_bucket|*.run_instances|*.create_instances|*.create_cluster|*.create_repo
        *.create_training_job|*.create_inference_endpoint|google.cloud.*.create
        google.cloud.*.create_*|boto3*.create_*|kubernetes*.create_*|azure*.begin_create*
        """,
        commands="""
        gsutil|mc mb
        aws s3 mb
        aws * create-*|run-instances
        bq mk
        gcloud|az|eksctl|kubectl|gh|hf|huggingface-cli ... create
        createdb
        """,
    ),
    rule(
        "load-credentials",
        "medium",
        "loads credentials",
        "加载凭据",
        calls="""
        *.load_dotenv|load_dotenv|*.dotenv_values|*.from_service_account_file
        *.from_service_account_json|*.load_credentials_from_file|netrc.netrc
        """,
        commands="gcloud auth activate-service-account",
    ),
    rule("production-database", "medium", "connects to a production database", "连接生产数据库"),
)
