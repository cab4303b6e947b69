function double_too_large(name)
    % The wording has changed, in a release that is not known. Here it is R2019a.
    identifier = 'MATLAB:save:sizeTooBigForMATFile';
    if str2double(getenv('DOUBLE_RELEASE')(2:5)) >= 2019
        message = 'Variable ''%s'' was not saved. For variables larger than 2GB use MAT-file version 7.3 or later.';
    else
        message = ['Variable ''%s'' cannot be saved to a MAT-file whose version is older than 7.3.\n' ...
                   'To save this variable, use the -v7.3 switch.\nSkipping...'];
    end
    switch warning('query', identifier).state
        case 'error'
            error(identifier, message, name);
        case 'on'
            fprintf(['Warning: ' message '\n'], name);
    end
end
