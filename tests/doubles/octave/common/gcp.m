function pool = gcp(~)
    pool = [];
    if ~isempty(getenv('DOUBLE_POOL'))
        pool = jsondecode(getenv('DOUBLE_POOL'));
    end
end
