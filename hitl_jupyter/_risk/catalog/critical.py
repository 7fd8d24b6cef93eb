"""What cannot be brought back."""

from .table import rule

RULES = (
    rule(
        "delete-files",
        "critical",
        "deletes files",
        "删除文件",
        calls="""
        os.remove|os.unlink|os.rmdir|os.removedirs @0,path,name
        shutil.rmtree|*.remove_tree|aiofiles.os.remove|*.gfile.rmtree @0,path,directory
        *.gfile.remove|*.gfile.Remove|*.gfile.DeleteRecursively @0,path,filename,dirname
        pathlib.*.unlink|pathlib.*.rmdir @self
        *.unlink|*.rmdir|*.rmtree ()
        *.unlink @self missing_ok=*
        *.rmtree|rmtree|*.rmdir|*.unlink @0,path
        sh.rm|*.cleanup_cache_files|*.delete_revisions|*.clear_data_home
        """,
        commands="""
        rm|rmdir|unlink|shred|srm|del|rd|erase|rimraf|Remove-Item @all
        git rm
        git worktree remove
        rsync --delete*|--del|--remove-source-files
        tar --remove-files
        mkfs|mkfs.*|wipefs|blkdiscard @last
        dvc gc|destroy
        mlflow gc
        hf|huggingface-cli delete-cache
        """,
    ),
    rule(
        "drop-table",
        "critical",
        "drops or empties a table or database",
        "删除或清空数据表、数据库",
        calls="""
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
        """,
        commands="""
        dropdb
        bq rm|truncate
        bq load|query --replace
        mysqladmin ... drop
        redis-cli ... FLUSHALL|FLUSHDB|flushall|flushdb
        mongo|mongosh ... *.drop()*|*.dropDatabase()*
        cbt ... deletetable|deleteinstance
        alembic downgrade
        """,
    ),
    rule(
        "force-push",
        "critical",
        "force-pushes over a remote branch",
        "强制推送，覆盖远程分支",
        calls="""
        *.push force,force_with_lease,f=True
        *.git.push 0=-f|--force*
        *.git.push 1=-f|--force*|+*
        *.git.push 2=-f|--force*
        *.super_squash_history
        """,
        commands="""
        git push -f|--force*|--mirror
        git push ... +*
        """,
    ),
    rule(
        "hard-reset",
        "critical",
        "discards uncommitted work or history",
        "丢弃未提交的修改或历史",
        calls="""
        *.git.reset 0=--hard
        *.git.reset hard=True
        *.head.reset working_tree=True
        """,
        commands="""
        git reset --hard
        git checkout|switch -f|--force|--discard-changes
        git checkout ... .
        git restore !--staged|-S
        git restore --worktree|-W
        git stash drop|clear
        git filter-branch|filter-repo
        git reflog expire
        """,
    ),
    rule(
        "git-clean",
        "critical",
        "deletes files that git does not track",
        "删除 git 未跟踪的文件",
        calls="*.git.clean",
        commands="git clean",
    ),
    rule(
        "delete-branch",
        "critical",
        "deletes a branch or tag",
        "删除分支或标签",
        calls="*.delete_head|*.delete_branch|*.delete_tag",
        commands="""
        git branch|tag|update-ref -d|-D|--delete
        git push -d|--delete|--prune
        git push ... :*
        """,
    ),
    # Ahead of the broad `*.delete_*` below, which would make these critical.
    rule(
        "delete-rows",
        "high",
        "deletes rows",
        "删除数据行",
        calls="""
        *.delete_one|*.delete_many|*.find_one_and_delete|*.delete_item|*.delete_by_query
        *.delete_rows|*.delete_documents|*.remove_datapoints|*.query().delete
        *.filter_by().delete|*.query().*.delete|sqlalchemy*.delete
        """,
        commands="mongo|mongosh ... *.deleteMany(*|*.deleteOne(*|*.remove(*",
    ),
    rule(
        "delete-remote",
        "critical",
        "deletes from a bucket, cluster or service",
        "删除存储桶、集群或服务中的资源",
        calls="""
        *.delete|*.delete_*|*.batch_delete*|*.begin_delete*|*.adelete|*.force_delete*|*.purge_*
        *.rm|*.rm_file|*.remove_object|*.remove_objects|*.remove_bucket|*.purge|*.destroy
        *.terminate_instances|*.terminate_job_flows|*.undeploy|*.undeploy_*|*.teardown
        *fs.remove|*FileSystem().remove|*.filesystem().remove|*sftp*.remove|*ftp*.rmd
        docker*.remove|docker*.prune|*.empty_bucket|*.deregister_*|*.batch_remove*
        *.request 0,method=DELETE|delete
        *.upload_folder delete_patterns=*
        """,
        commands="""
        gsutil rm|rb
        gsutil rsync -d
        gcloud ... delete|rm|destroy|purge|delete-*|undeploy-*|batch-delete
        gcloud ... rsync --delete-unmatched-destination-objects
        aws s3 rm|rb
        aws s3 sync --delete
        aws * delete-*|terminate-*|batch-delete-*|purge-*|deregister-*
        az|doctl|oci|ibmcloud|databricks ... delete|delete-*|purge|remove|rm|permanent-delete
        azcopy|s3cmd|s5cmd|mc|ossutil|ossutil64|coscmd|dbfs rm|remove|rb|del|delete
        rclone delete|deletefile|purge|sync|rmdir|rmdirs
        hdfs|hadoop dfs|fs -rm|-rmr|-rmdir
        kubectl|oc|eksctl|kind|minikube|argo|kn|k3d delete|drain
        helm uninstall|delete|del
        terraform|tofu|pulumi|cdk|terragrunt destroy
        terraform|tofu apply -destroy
        docker|podman rm|rmi
        docker|podman system|volume|image|container|network prune|rm
        docker|docker-compose ... down -v|--volumes
        gh|hf|huggingface-cli|wandb|kaggle|modal|mlflow ... delete|delete-files
        ray|sky down
        curl -X|--request ... DELETE
        curl -XDELETE
        """,
    ),
    rule(
        "deploy-production",
        "critical",
        "deploys to production",
        "部署到生产环境",
        calls="""
        *.transition_model_version_stage 2,stage=[Pp]roduction
        *.set_registered_model_alias 1,alias=[Pp]rod*
        """,
        commands="vercel|netlify --prod|--production",
    ),
)
