function text = siteProperty(cluster, name, pattern)
    % One of the additional properties as text, which is empty if it is not set, or is 0.
    % It goes unquoted into a shell script or a submit file, so it must match the pattern.
    text = '';
    if isprop(cluster.AdditionalProperties, name)
        value = cluster.AdditionalProperties.(name);
        if ~isnumeric(value)
            text = char(value);
        elseif any(value)
            text = num2str(value);
        end
    end
    if ~isempty(text) && ~strcmp(regexp(text, pattern, 'match', 'once'), text)
        error('roost:property', 'AdditionalProperties.%s: expected text like %s, found ''%s''.', name, pattern, text);
    end
end
