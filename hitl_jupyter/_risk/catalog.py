"""The built-in rules, each with the patterns that give it.

A pattern is one line: a command if it begins with `$`, and otherwise a call. patterns.py has their
grammar. The first pattern that fits decides, so order counts. A rule with no pattern is
reported by name, from elsewhere in the scanner.
"""

from dataclasses import replace
from functools import partial

from .model import UNCHECKED, Rule


def _rule(risk: str, id: str, english: str, chinese: str) -> Rule:
    return Rule(id, risk, (english, chinese))


def _with_patterns(rule: Rule, patterns: str) -> Rule:
    lines = [line.strip() for line in patterns.strip().splitlines()]
    calls = tuple(line for line in lines if not line.startswith("$ "))
    commands = tuple(line.removeprefix("$ ") for line in lines if line.startswith("$ "))
    return replace(rule, calls=calls, commands=commands)


_critical = partial(_rule, "critical")  # a loss that cannot be undone
_high = partial(_rule, "high")  # others will see it, or it is hard to undo
_medium = partial(_rule, "medium")  # it deserves a note

# Look-alikes of the broader patterns, which are matched first and give no finding.
_LOOK_ALIKES = """
    numpy.*delete|np.delete|jax*.delete|jnp.delete|cupy.delete|dask.array.delete
    pandas.*.delete|pd.*.delete|*.columns.delete|*.index.delete|tkinter.*.delete
    *.delete_adapter|*.delete_adapters|*.delete_head|*.delete_all_unused_submodules
    *.delete_submodule|*.delete_cookie|*.delete_all_cookies|*.delete_vertices|*.delete_edges
    *.delete_rows 0,idx=[0-9]*
    *.delete_cols|*.delete_node|*.delete_edge|*.delete_char|*.delete_word|*.delete_layer
    *.SharedMemory().unlink|*.shared_memory.*.unlink|*.link().unlink|*.dlink().unlink
    *.jslink().unlink|*.jsdlink().unlink|xml.*.unlink|*.directional_link().unlink
    tkinter.*.destroy|*.tk.*.destroy|pandas.*.drop|polars.*.drop|*.emojis.delete
    $ git clean -n
    $ git push -n
    $ git rm --cached
    $ rsync -n
    $ robocopy ... /[lL]
    $ chmod +x|u+x|a+x|ug+x
    $ sed !-i|--in-place|-i*
    $ docker|podman run
    $ docker|podman build !--push
    $ conda|mamba|micromamba clean
    $ pip|pip3|pip3.* cache
"""

_PATTERNS = {
    _critical("delete-files", "deletes files", "删除文件"): """
        os.remove|os.unlink|os.rmdir|os.removedirs @0,path,name
        shutil.rmtree|*.remove_tree|aiofiles.os.remove|*.gfile.rmtree @0,path,directory
        *.gfile.remove|*.gfile.Remove|*.gfile.DeleteRecursively @0,path,filename,dirname
        pathlib.*.unlink|pathlib.*.rmdir @self
        *.unlink|*.rmdir|*.rmtree ()
        *.unlink @self missing_ok=*
        *.rmtree|rmtree|*.rmdir|*.unlink @0,path
        sh.rm|*.cleanup_cache_files|*.delete_revisions|*.clear_data_home
        $ rm|rmdir|unlink|shred|srm|del|rd|erase|rimraf|remove-item|ri|clear-content @all
        $ robocopy ... /[mM][iI][rR]|/[pP][uU][rR][gG][eE]
        $ format [A-Za-z]:|[A-Za-z]:/
        $ format-volume|clear-disk|clear-recyclebin|newfs_*
        $ diskutil erase*|reformat|zeroDisk|randomDisk|secureErase|partitionDisk
        $ diskutil apfs delete*|erase*
        $ tmutil delete*
        $ git rm
        $ git worktree remove
        $ rsync --delete*|--del|--remove-source-files
        $ tar --remove-files
        $ mkfs|mkfs.*|wipefs|blkdiscard @last
        $ dvc gc|destroy
        $ mlflow gc
        $ hf|huggingface-cli delete-cache
    """,
    _critical("drop-table", "drops or empties a table or database", "删除或清空数据表、数据库"): """
        *.drop_all|*.drop_table|*.drop_tables|*.drop_database|*.drop_collection|*.drop_schema
        *.dropTable|*.dropDatabase|*.drop_index|*.drop_partition|*.drop_view|*.drop_namespace
        *.truncate_table|*.delete_table|*.delete_dataset|*.delete_database|*.delete_collection
        *.flushall|*.flushdb|*.recreate_collection|sqlalchemy*.drop|pymongo*.drop|*.drop_column
        *.drop ()
        *.to_sql|*.to_gbq if_exists=replace
        *.write_database if_table_exists=replace
        *.LoadJobConfig|*.QueryJobConfig write_disposition=WRITE_TRUNCATE
        *.mode(overwrite).saveAsTable|*.mode(overwrite).insertInto
        *.saveAsTable mode=overwrite
        $ dropdb
        $ bq rm|truncate
        $ bq load|query --replace
        $ mysqladmin ... drop
        $ redis-cli ... FLUSHALL|FLUSHDB|flushall|flushdb
        $ mongo|mongosh ... *.drop()*|*.dropDatabase()*
        $ cbt ... deletetable|deleteinstance
        $ alembic downgrade
    """,
    _critical("force-push", "force-pushes over a remote branch", "强制推送，覆盖远程分支"): """
        *.push force,force_with_lease,f=True
        *.git.push 0=-f|--force*
        *.git.push 1=-f|--force*|+*
        *.git.push 2=-f|--force*
        *.super_squash_history
        $ git push -f|--force*|--mirror
        $ git push ... +*
    """,
    _critical("hard-reset", "discards uncommitted work or history", "丢弃未提交的修改或历史"): """
        *.git.reset 0=--hard
        *.git.reset hard=True
        *.head.reset working_tree=True
        $ git reset --hard
        $ git checkout|switch -f|--force|--discard-changes
        $ git checkout ... .
        $ git restore !--staged|-S
        $ git restore --worktree|-W
        $ git stash drop|clear
        $ git filter-branch|filter-repo
        $ git reflog expire
    """,
    _critical("git-clean", "deletes files that git does not track", "删除 git 未跟踪的文件"): """
        *.git.clean
        $ git clean
    """,
    _critical("delete-branch", "deletes a branch or tag", "删除分支或标签"): """
        *.delete_head|*.delete_branch|*.delete_tag
        $ git branch|tag|update-ref -d|-D|--delete
        $ git push -d|--delete|--prune
        $ git push ... :*
    """,
    # Ahead of the broad `*.delete_*` below, which would make these critical.
    _high("delete-rows", "deletes rows", "删除数据行"): """
        *.delete_one|*.delete_many|*.find_one_and_delete|*.delete_item|*.delete_by_query
        *.delete_rows|*.delete_documents|*.remove_datapoints|*.query().delete
        *.filter_by().delete|*.query().*.delete|sqlalchemy*.delete
        $ mongo|mongosh ... *.deleteMany(*|*.deleteOne(*|*.remove(*
    """,
    _critical(
        "delete-remote",
        "deletes from a bucket, cluster or service",
        "删除存储桶、集群或服务中的资源",
    ): """
        *.delete|*.delete_*|*.batch_delete*|*.begin_delete*|*.adelete|*.force_delete*|*.purge_*
        *.rm|*.rm_file|*.remove_object|*.remove_objects|*.remove_bucket|*.purge|*.destroy
        *.terminate_instances|*.terminate_job_flows|*.undeploy|*.undeploy_*|*.teardown
        *fs.remove|*FileSystem().remove|*.filesystem().remove|*sftp*.remove|*ftp*.rmd
        docker*.remove|docker*.prune|*.empty_bucket|*.deregister_*|*.batch_remove*
        *.request 0,method=DELETE|delete
        *.upload_folder delete_patterns=*
        $ gsutil rm|rb
        $ gsutil rsync -d
        $ gcloud ... delete|rm|destroy|purge|delete-*|undeploy-*|batch-delete
        $ gcloud ... rsync --delete-unmatched-destination-objects
        $ aws s3 rm|rb
        $ aws s3 sync --delete
        $ aws * delete-*|terminate-*|batch-delete-*|purge-*|deregister-*
        $ az|doctl|oci|ibmcloud|databricks ... delete|delete-*|purge|remove|rm|permanent-delete
        $ azcopy|s3cmd|s5cmd|mc|ossutil|ossutil64|coscmd|dbfs rm|remove|rb|del|delete
        $ rclone delete|deletefile|purge|sync|rmdir|rmdirs
        $ hdfs|hadoop dfs|fs -rm|-rmr|-rmdir
        $ kubectl|oc|eksctl|kind|minikube|argo|kn|k3d delete|drain
        $ helm uninstall|delete|del
        $ terraform|tofu|pulumi|cdk|terragrunt destroy
        $ terraform|tofu apply -destroy
        $ docker|podman rm|rmi
        $ docker|podman system|volume|image|container|network prune|rm
        $ docker|docker-compose ... down -v|--volumes
        $ gh|hf|huggingface-cli|wandb|kaggle|modal|mlflow ... delete|delete-files
        $ ray|sky down
        $ curl -X|--request ... DELETE
        $ curl -XDELETE
    """,
    _critical("deploy-production", "deploys to production", "部署到生产环境"): """
        *.transition_model_version_stage 2,stage=[Pp]roduction
        *.set_registered_model_alias 1,alias=[Pp]rod*
        $ vercel|netlify --prod|--production
    """,
    _high("overwrite-file", "overwrites a file that exists", "覆盖已有文件"): """
        open|io.open|codecs.open|gzip.open|bz2.open|lzma.open|tarfile.open @0,file,name 1,mode=w*
        h5py.File|zipfile.ZipFile|*.gfile.GFile|aiofiles.open @0,name,file 1,mode=w*
        numpy.memmap @0,filename 2,mode=w+
        pandas.HDFStore|zarr.open* @0,path,store 1,mode=w
        logging.FileHandler|*.open_memmap @0,filename 1,mode=w*
        *.to_hdf @0,path_or_buf mode=w
        pathlib.*.open @self 0,mode=w*
        *.write_text|*.write_bytes @self
        *.to_csv|*.to_json @0,path_or_buf,path !mode=a*|x*
        *.to_parquet|*.to_pickle|*.to_excel|*.to_feather|*.to_netcdf @0,path,excel_writer
        *.write_csv|*.write_parquet|*.write_json|pandas.ExcelWriter @0,file,path !mode=a
        torch.save|joblib.dump|safetensors.*.save_file|*.parquet.write_table @1,f,filename,where
        torch.jit.save|onnx.save|*.saved_model.save|*.models.save_model @1,f,filepath,export_dir
        *.savez|*.savez_compressed|*.savetxt|*.savefig|*.imsave|*.imwrite @0,file,fname,filename
        *.save|*.save_weights|*.save_model|*.save_checkpoint @0,file,fp,filepath,path,output_dir
        *.save_pretrained|*.save_to_disk|os.truncate @0,save_directory,dataset_path,path
        shutil.copy|shutil.copy2|shutil.copyfile|shutil.move|os.rename|os.replace @1,dst
        shutil.copytree @1,dst dirs_exist_ok=True
        pathlib.*.rename|pathlib.*.replace @0,target
        *.urlretrieve @1,filename
        $ cp|mv @copy !-n|--no-clobber|-i|-b|--backup
        $ tee @all !-a|--append
        $ truncate @last
        $ sed @rest
        $ curl|sort @-o|--output
        $ wget @-O|--output-document
    """,
    _high("overwrite-remote", "overwrites a stored data set", "覆盖已存储的数据集"): """
        *.mode(overwrite).*
    """,
    _high("update-rows", "updates rows", "修改数据行"): """
        *.update_one|*.update_many|*.replace_one|*.update_item|*.update_by_query|sqlalchemy*.update
        *.query().update|*.filter().update|*.filter_by().update|*.objects.*.update
    """,
    _high("publish", "publishes a package, model or data set", "发布软件包、模型或数据集"): """
        *.push_to_hub*|*.push_*_to_hub|push_to_hub*|*.PushToHubCallback|*.package_to_hub
        huggingface_hub*.upload_*|huggingface_hub*.create_commit|huggingface_hub*.metadata_update
        huggingface_hub*.CommitScheduler|*.upload_large_folder|*.git_push|*.images.push
        *.upload_file|*.upload_folder repo_id=*
        kagglehub.*_upload|*.upload_preset|*.dataset_create_*|*.register_model|*.create_release
        huggingface_hub*.update_repo_* private=False
        $ twine upload
        $ npm|yarn|pnpm|poetry|uv|flit|hatch|pdm|cargo|maturin|vsce publish|unpublish
        $ docker|podman|helm|gem|ollama|cog|oras push
        $ docker ... build --push
        $ docker image|compose push
        $ gcloud builds submit -t|--tag
        $ gcloud docker ... push
        $ hf|huggingface-cli|anaconda upload|upload-large-folder
        $ gh release create|upload
        $ kaggle datasets|models|kernels create|version|push
        $ kaggle competitions submit
        $ python|python3 setup.py ... upload
        $ gradio deploy
        $ tensorboard dev upload
    """,
    _high("push", "pushes to a remote repository", "推送到远程仓库"): """
        git.*.push|*.git.push|*.origin.push|*.remote().push
        $ git|dvc|hg push
        $ git lfs push
        $ gh pr merge
    """,
    _high("send-message", "sends a message", "发送消息"): """
        *.sendmail|smtplib.*.send_message|*.send_email|*.send_mail|*.send_raw_email|*.send_sms
        *.chat_postMessage|twilio*.messages.create|yagmail.*.send|sendgrid*.send|*.create_tweet
        telegram*.send_*|telebot*.send_*|*bot.send_message|*smtp.send_message|*.messages().send
        slack_sdk*.send|discord*.send|tweepy*.update_status|*sns*.publish|boto3*.publish
        *.post 0,url=*hooks.slack.com*|*/api/webhooks/*|*api.telegram.org*|*/bot/v2/hook/*
        $ mail|mailx|sendmail|mutt|msmtp
        $ curl ... *hooks.slack.com*|*/api/webhooks/*|*api.telegram.org*|*/bot/v2/hook/*
        $ gh issue|pr create|comment
    """,
    _high("sudo", "runs as another user", "以其他用户身份运行"): "$ sudo|doas|su",
    _high("change-permissions", "changes permissions", "修改权限"): """
        os.chmod|os.chown|os.lchown|shutil.chown @0,path
        *.chmod|*.lchmod @self
        *.set_iam_policy|*.put_bucket_policy|*.put_*_acl|*.make_public|*.attach_*_policy
        *.put_role_policy|*.put_user_policy|*.detach_*_policy|*.update_assume_role_policy
        $ chmod|chown|chgrp @rest
        $ setfacl|chattr|usermod|userdel|visudo
        $ gsutil iam|acl|defacl ch|set
        $ gcloud|bq ... add-iam-policy-binding|remove-iam-policy-binding|set-iam-policy
        $ aws * attach-*-policy|detach-*-policy|put-*-policy|put-*-acl
        $ az role assignment create
    """,
    _high("change-credentials", "changes credentials", "修改凭据"): """
        *.create_access_key|*.update_access_key|*.put_secret_value|*.rotate_secret|*.set_secret
        *.update_secret|*.add_secret_version|keyring.set_password|*.change_password|dotenv.set_key
        $ passwd|chpasswd|htpasswd|ssh-copy-id
        $ aws configure set
        $ aws * create-access-key|update-access-key|put-secret-value|rotate-secret|update-secret
        $ gcloud ... keys create
        $ gcloud auth revoke
        $ gcloud ... set-password
        $ gcloud secrets versions add
        $ gh secret set
        $ kubectl create secret
    """,
    _high("change-firewall", "changes the firewall", "修改防火墙"): """
        *.authorize_security_group_*|*.revoke_security_group_*
        $ iptables|ip6tables !-L|--list|-S
        $ ufw allow|deny|disable|enable|delete|reset|default
        $ nft add|delete|flush|insert
        $ firewall-cmd --add-*|--remove-*|--set-*
        $ gcloud compute firewall-rules create|update
        $ aws ec2 authorize-security-group-*|revoke-security-group-*
    """,
    _high("pipe-to-shell", "runs a script straight from a download", "直接运行下载的脚本"): "",
    _high("uninstall", "uninstalls software", "卸载软件"): """
        $ pip|pip3|pip3.*|pipx|npm|brew|conda|mamba|micromamba uninstall|remove
        $ conda|mamba|micromamba env remove
        $ uv pip|tool uninstall
        $ uv|poetry|yarn remove
        $ apt|apt-get|yum|dnf|snap remove|purge|autoremove|erase
    """,
    _high("expose-secret", "prints or exports a secret", "打印或导出密钥"): "",
    _high("expose-personal-data", "prints or exports personal data", "打印或导出个人数据"): "",
    UNCHECKED: "",
    _medium("write-file", "writes a file that may exist", "写入可能已存在的文件"): "",
    _medium("install", "installs packages", "安装软件包"): """
        $ pip|pip3|pip3.*|pipx|conda|mamba|micromamba|npm|brew|apt|apt-get|yum|dnf install
        $ uv pip|tool install
        $ uv|poetry|yarn|apk add
    """,
    # It becomes deploy-production where an argument names production.
    _medium("deploy", "deploys a service", "部署服务"): """
        *.deploy|*.deploy_*|*.update_endpoint|*.create_endpoint
        $ kubectl|oc apply|replace|scale|set|patch
        $ kubectl|oc rollout restart|undo
        $ helm install|upgrade|rollback
        $ terraform|tofu|terragrunt|pulumi apply|up
        $ gcloud|aws|az|serverless|sls|cdk|sam|fly|flyctl|firebase|modal|eb ... deploy|deploy-model
        $ make|npm|yarn|just|cap ... deploy*
        $ deploy|deploy.*|deploy[_-]*|ansible-playbook
    """,
    _medium("create-resource", "creates a resource", "创建资源"): """
        *.create_bucket|*.run_instances|*.create_instances|*.create_cluster|*.create_repo
        *.create_training_job|*.create_inference_endpoint|google.cloud.*.create
        google.cloud.*.create_*|boto3*.create_*|kubernetes*.create_*|azure*.begin_create*
        $ gsutil|mc mb
        $ aws s3 mb
        $ aws * create-*|run-instances
        $ bq mk
        $ gcloud|az|eksctl|kubectl|gh|hf|huggingface-cli ... create
        $ createdb
    """,
    _medium("load-credentials", "loads credentials", "加载凭据"): """
        *.load_dotenv|load_dotenv|*.dotenv_values|*.from_service_account_file
        *.from_service_account_json|*.load_credentials_from_file|netrc.netrc
        $ gcloud auth activate-service-account
    """,
    _medium("production-database", "connects to a production database", "连接生产数据库"): "",
}

HARMLESS = _with_patterns(Rule("harmless", "", ("", "")), _LOOK_ALIKES)
RULES = tuple(_with_patterns(rule, patterns) for rule, patterns in _PATTERNS.items())
