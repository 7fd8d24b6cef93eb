"""What others will see, or what is hard to put right."""

from .table import rule

RULES = (
    rule(
        "overwrite-file",
        "high",
        "overwrites a file that exists",
        "覆盖已有文件",
        calls="""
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
        """,
        commands="""
        cp|mv @copy !-n|--no-clobber|-i|-b|--backup
        tee @all !-a|--append
        truncate @last
        sed @rest
        curl|sort @-o|--output
        wget @-O|--output-document
        """,
    ),
    rule(
        "overwrite-remote",
        "high",
        "overwrites a stored data set",
        "覆盖已存储的数据集",
        calls="*.mode(overwrite).*",
    ),
    rule(
        "update-rows",
        "high",
        "updates rows",
        "修改数据行",
        calls="""
        *.update_one|*.update_many|*.replace_one|*.update_item|*.update_by_query|sqlalchemy*.update
        *.query().update|*.filter().update|*.filter_by().update|*.objects.*.update
        """,
    ),
    rule(
        "publish",
        "high",
        "publishes a package, model or data set",
        "发布软件包、模型或数据集",
        calls="""
        *.push_to_hub*|*.push_*_to_hub|push_to_hub*|*.PushToHubCallback|*.package_to_hub
        huggingface_hub*.upload_*|huggingface_hub*.create_commit|huggingface_hub*.metadata_update
        huggingface_hub*.CommitScheduler|*.upload_large_folder|*.git_push|*.images.push
        *.upload_file|*.upload_folder repo_id=*
        kagglehub.*_upload|*.upload_preset|*.dataset_create_*|*.register_model|*.create_release
        huggingface_hub*.update_repo_* private=False
        """,
        commands="""
        twine upload
        npm|yarn|pnpm|poetry|uv|flit|hatch|pdm|cargo|maturin|vsce publish|unpublish
        docker|podman|helm|gem|ollama|cog|oras push
        docker ... build --push
        docker image|compose push
        gcloud builds submit -t|--tag
        gcloud docker ... push
        hf|huggingface-cli|anaconda upload|upload-large-folder
        gh release create|upload
        kaggle datasets|models|kernels create|version|push
        kaggle competitions submit
        python|python3 setup.py ... upload
        gradio deploy
        tensorboard dev upload
        """,
    ),
    rule(
        "push",
        "high",
        "pushes to a remote repository",
        "推送到远程仓库",
        calls="git.*.push|*.git.push|*.origin.push|*.remote().push",
        commands="""
        git|dvc|hg push
        git lfs push
        gh pr merge
        """,
    ),
    rule(
        "send-message",
        "high",
        "sends a message",
        "发送消息",
        calls="""
        *.sendmail|smtplib.*.send_message|*.send_email|*.send_mail|*.send_raw_email|*.send_sms
        *.chat_postMessage|twilio*.messages.create|yagmail.*.send|sendgrid*.send|*.create_tweet
        telegram*.send_*|telebot*.send_*|*bot.send_message|*smtp.send_message|*.messages().send
        slack_sdk*.send|discord*.send|tweepy*.update_status|*sns*.publish|boto3*.publish
        *.post 0,url=*hooks.slack.com*|*/api/webhooks/*|*api.telegram.org*|*/bot/v2/hook/*
        """,
        commands="""
        mail|mailx|sendmail|mutt|msmtp
        curl ... *hooks.slack.com*|*/api/webhooks/*|*api.telegram.org*|*/bot/v2/hook/*
        gh issue|pr create|comment
        """,
    ),
    rule("sudo", "high", "runs as another user", "以其他用户身份运行", commands="sudo|doas|su"),
    rule(
        "change-permissions",
        "high",
        "changes permissions",
        "修改权限",
        calls="""
        os.chmod|os.chown|os.lchown|shutil.chown @0,path
        *.chmod|*.lchmod @self
        *.set_iam_policy|*.put_bucket_policy|*.put_*_acl|*.make_public|*.attach_*_policy
        *.put_role_policy|*.put_user_policy|*.detach_*_policy|*.update_assume_role_policy
        """,
        commands="""
        chmod|chown|chgrp @rest
        setfacl|chattr|usermod|userdel|visudo
        gsutil iam|acl|defacl ch|set
        gcloud|bq ... add-iam-policy-binding|remove-iam-policy-binding|set-iam-policy
        aws * attach-*-policy|detach-*-policy|put-*-policy|put-*-acl
        az role assignment create
        """,
    ),
    rule(
        "change-credentials",
        "high",
        "changes credentials",
        "修改凭据",
        calls="""
        *.create_access_key|*.update_access_key|*.put_secret_value|*.rotate_secret|*.set_secret
        *.update_secret|*.add_secret_version|keyring.set_password|*.change_password|dotenv.set_key
        """,
        commands="""
        passwd|chpasswd|htpasswd|ssh-copy-id
        aws configure set
        aws * create-access-key|update-access-key|put-secret-value|rotate-secret|update-secret
        gcloud ... keys create
        gcloud auth revoke
        gcloud ... set-password
        gcloud secrets versions add
        gh secret set
        kubectl create secret
        """,
    ),
    rule(
        "change-firewall",
        "high",
        "changes the firewall",
        "修改防火墙",
        calls="*.authorize_security_group_*|*.revoke_security_group_*",
        commands="""
        iptables|ip6tables !-L|--list|-S
        ufw allow|deny|disable|enable|delete|reset|default
        nft add|delete|flush|insert
        firewall-cmd --add-*|--remove-*|--set-*
        gcloud compute firewall-rules create|update
        aws ec2 authorize-security-group-*|revoke-security-group-*
        """,
    ),
    rule("pipe-to-shell", "high", "runs a script straight from a download", "直接运行下载的脚本"),
    rule(
        "uninstall",
        "high",
        "uninstalls software",
        "卸载软件",
        commands="""
        pip|pip3|pip3.*|pipx|npm|brew|conda|mamba|micromamba uninstall|remove
        conda|mamba|micromamba env remove
        uv pip|tool uninstall
        uv|poetry|yarn remove
        apt|apt-get|yum|dnf|snap remove|purge|autoremove|erase
        """,
    ),
    rule("expose-secret", "high", "prints or exports a secret", "打印或导出密钥"),
    rule("expose-personal-data", "high", "prints or exports personal data", "打印或导出个人数据"),
)
